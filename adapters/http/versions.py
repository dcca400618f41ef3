"""Model versions."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from adapters.http.requests import Ctx, Who, documented_body, read_body
from domain import limits
from domain.access import Act
from domain.lifecycle import VersionRecord
from domain.shape import shape
from domain.version import ModelVersion
from service import versions

router = APIRouter(prefix="/versions", tags=["Model versions"])


@shape
class VersionList:
    items: list[VersionRecord]


async def _upload(request: Request, caller: Who) -> bytes:
    caller.require(Act.SUBMIT_VERSIONS)  # Before a large body is read.
    return await read_body(request, limits.VERSION_BYTES)


@router.post("", openapi_extra=documented_body(ModelVersion))
def submit_version(
    context: Ctx, caller: Who, body: Annotated[bytes, Depends(_upload)]
) -> VersionRecord:
    """Submit the file that `lendglass train` wrote, byte for byte: its hash is its id."""
    return versions.submit(context, caller, body)


@router.get("")
def list_versions(context: Ctx, caller: Who) -> VersionList:
    return VersionList(items=versions.list_versions(context, caller))


@router.get("/{version_id}")
def get_version(context: Ctx, caller: Who, version_id: str) -> VersionRecord:
    return versions.get_version(context, caller, version_id)


@router.get("/{version_id}/file", response_model=ModelVersion)
def get_version_file(context: Ctx, caller: Who, version_id: str) -> Response:
    """The bytes that were submitted."""
    body = versions.version_file(context, caller, version_id)
    return Response(body, media_type="application/json")


@router.post("/{version_id}/approve")
def approve_version(context: Ctx, caller: Who, version_id: str) -> VersionRecord:
    """Refused to whoever submitted it, and while any bin or rule lacks its reason text."""
    return versions.govern(context, caller, version_id, "approved")


@router.post("/{version_id}/activate")
def activate_version(context: Ctx, caller: Who, version_id: str) -> VersionRecord:
    """Make an approved version its model's live one. To roll back, activate an earlier one."""
    return versions.govern(context, caller, version_id, "activated")


@router.post("/{version_id}/withdraw")
def withdraw_version(context: Ctx, caller: Who, version_id: str) -> VersionRecord:
    """The version never decides again. Its decisions still replay."""
    return versions.govern(context, caller, version_id, "withdrawn")
