"""Reading and replaying decisions."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Depends, Response

from adapters.http.requests import Ctx, Who, body_of, documented_body, documented_query, query_of
from domain import limits
from domain.record import Decision, DecisionSummary
from domain.shape import Line, shape
from service import decisions, replay
from service.query import DecisionFilter, EntryId, PageSize

router = APIRouter(tags=["Decisions"])


@shape
class DecisionSearch(DecisionFilter):
    cursor: EntryId | None = None
    """The `next_cursor` of the page before."""
    limit: PageSize = 50


@shape
class DecisionPage:
    items: tuple[DecisionSummary, ...]
    next_cursor: str | None


@shape
class ReplayRequest:
    decision_id: Line


@shape
class ReplayAllRequest:
    cursor: EntryId | None = None
    limit: PageSize = limits.PAGE_SIZE


@router.get(
    "/decisions", response_model=DecisionPage, openapi_extra=documented_query(DecisionSearch)
)
def find_decisions(
    context: Ctx, caller: Who, search: Annotated[DecisionSearch, Depends(query_of(DecisionSearch))]
) -> Response:
    """Search decisions, newest first. An originator finds only its own."""
    items, cursor = decisions.find_decisions(context, caller, search, search.cursor, search.limit)
    page = orjson.dumps({"items": items, "next_cursor": cursor})
    return Response(page, media_type="application/json")


@router.get("/decisions/{decision_id}", response_model=Decision)
def get_decision(context: Ctx, caller: Who, decision_id: str) -> Response:
    """A decision as it was stored, with its snapshot and its full ranking."""
    stored = decisions.get_decision(context, caller, decision_id)
    return Response(stored, media_type="application/json")


@router.post("/replay", openapi_extra=documented_body(ReplayRequest))
def replay_decision(
    context: Ctx, caller: Who, body: Annotated[ReplayRequest, Depends(body_of(ReplayRequest))]
) -> replay.Replay:
    """Recompute a decision from its stored snapshot and version, and compare field by field."""
    return replay.replay_decision(context, caller, body.decision_id)


@router.post("/replay/all", openapi_extra=documented_body(ReplayAllRequest))
def replay_all(
    context: Ctx, caller: Who, body: Annotated[ReplayAllRequest, Depends(body_of(ReplayAllRequest))]
) -> replay.ReplayPage:
    """Replay the whole log, a page at a time, oldest first."""
    return replay.replay_page(context, caller, body.cursor, body.limit)
