"""Probes. They need no key."""

from fastapi import APIRouter

from adapters.http.requests import Ctx
from service.versions import live_versions

router = APIRouter(tags=["Health"])


@router.get("/healthz")
async def is_alive() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz")
def is_ready(context: Ctx) -> dict[str, str]:
    """The database answers, every live model is loaded, and the log can be signed."""
    context.require_sound_log()
    live_versions(context)
    return {"status": "ok"}
