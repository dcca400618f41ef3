"""How decisions are searched for, and how results come in pages."""

from typing import Annotated

from pydantic import Field

from domain import limits
from domain.outcome import Outcome
from domain.shape import Digest, Line, Name, shape
from domain.times import Timestamp

EntryId = Annotated[str, Field(pattern=r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")]
PageSize = Annotated[int, Field(ge=1, le=limits.PAGE_SIZE)]


@shape
class DecisionFilter:
    application_id: Line | None = None
    applicant_ref: Line | None = None
    outcome: Outcome | None = None
    model: Name | None = None
    model_version: Digest | None = None
    reason: Line | None = None
    """A reason code that the decision gave."""
    actor: Name | None = None
    """The principal that asked for the decision."""
    min_score: float | None = None
    max_score: float | None = None
    start: Annotated[Timestamp | None, Field(alias="from")] = None
    """Decided at or after this time."""
    end: Annotated[Timestamp | None, Field(alias="to")] = None
    """Decided before this time."""
