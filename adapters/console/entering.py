"""Signing in and out."""

import re

from fastapi import APIRouter, Response

from adapters.console.visit import COOKIE, Anyone, SignedIn, Visit
from domain.access import Caller
from domain.errors import ForbiddenError
from service import sessions
from service.authenticate import authenticate

router = APIRouter()

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_A_PATH = re.compile(r"/[!-~]*")


@router.get("/")
def home(visit: SignedIn) -> Response:
    if not visit.sections:
        raise ForbiddenError("The console has no page for this role. Keys are managed by command.")
    return visit.redirect(f"/{visit.sections[0]}")


@router.get("/sign-in")
def sign_in_page(visit: Anyone) -> Response:
    return visit.page("sign_in.html")


@router.post("/sign-in")
def sign_in(visit: Anyone) -> Response:
    if _is_remote(visit) and visit.request.headers.get("origin", "").startswith("http://"):
        raise ForbiddenError("From another machine, the console needs HTTPS.")
    caller = authenticate(visit.context, visit.fields.get("key", "").strip())
    return _enter(visit, caller, visit.fields.get("next", "/"))


@router.get("/enter")
def enter_by_link(visit: Anyone) -> Response:
    return _enter(visit, sessions.redeem_ticket(visit.context, visit.fields.get("ticket", "")), "/")


@router.post("/sign-out")
def sign_out(visit: SignedIn) -> Response:
    assert visit.session is not None
    sessions.end_session(visit.context, visit.session)
    response = visit.redirect("/sign-in")
    response.delete_cookie(COOKIE, "/console")
    return response


def _enter(visit: Visit, caller: Caller, wanted: str) -> Response:
    inside = _A_PATH.fullmatch(wanted) and not wanted.startswith("/enter")
    response = visit.redirect(wanted if inside else "/")
    response.set_cookie(
        COOKIE,
        sessions.start_session(visit.context, caller),
        max_age=int(sessions.LIFETIME.total_seconds()),
        path="/console",
        secure=_is_remote(visit) or visit.request.headers.get("origin", "").startswith("https"),
        httponly=True,
        samesite="lax",
    )
    return response


def _is_remote(visit: Visit) -> bool:
    return visit.request.url.hostname not in _LOOPBACK
