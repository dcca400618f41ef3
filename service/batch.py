"""Decides many applications in one call. Each gets the answer that it would get alone."""

from dataclasses import fields, replace
from typing import Annotated, Any

from pydantic import Field, SkipValidation

from domain import limits
from domain.access import Act, Caller
from domain.application import Application
from domain.errors import InvalidError, LendglassError
from domain.features import Input
from domain.shape import shape
from service.context import Context
from service.decide import Answer, Request, decide, read_request
from service.versions import live_versions


@shape
class BatchItem(Application):
    idempotency_key: (
        Annotated[str, Field(min_length=1, max_length=limits.IDEMPOTENCY_KEY)] | None
    ) = None
    """As the header of /decide."""


@shape
class Batch:
    applications: Annotated[
        list[Annotated[BatchItem, SkipValidation]],
        Field(min_length=1, max_length=limits.BATCH_SIZE),
    ]


@shape
class LiveModel:
    name: str
    model_version: str
    features: dict[str, Input]
    needs_applicant_ref: bool


def decide_batch(context: Context, caller: Caller, documents: list[Any]) -> list[Answer]:
    caller.require(Act.DECIDE)
    read = [_read(caller, each) for each in documents]
    requests = [each for each in read if isinstance(each, Request)]
    answers = (
        answer
        for start in range(0, len(requests), limits.GROUP_SIZE)
        for answer in decide(context, requests[start : start + limits.GROUP_SIZE])
    )
    return [next(answers) if isinstance(each, Request) else each for each in read]


def live_models(context: Context, caller: Caller) -> list[LiveModel]:
    """What to send. It tells nothing of how a model scores."""
    if not caller.may(Act.READ_VERSIONS):
        caller.require(Act.DECIDE)
    return [
        LiveModel(
            name=version.name,
            model_version=version_id,
            features={each.name: _without_direction(each) for each in version.features},
            needs_applicant_ref=version.policy.holdout is not None,
        )
        for version_id, version in live_versions(context).items()
    ]


def _without_direction(feature: Input) -> Input:
    declared = Input(**{each.name: getattr(feature, each.name) for each in fields(Input)})
    return replace(declared, risk="free")


def _read(caller: Caller, document: Any) -> Request | LendglassError:
    key = document.pop("idempotency_key", None) if isinstance(document, dict) else None
    try:
        return read_request(caller, document, key)
    except InvalidError as error:
        return error
