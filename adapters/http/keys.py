"""API keys."""

from typing import Annotated

from fastapi import APIRouter, Depends

from adapters.http.requests import Ctx, Who, body_of, documented_body
from domain.access import KeyRecord
from domain.shape import shape
from service import keys
from service.keys import KeyRequest, NewKey

router = APIRouter(prefix="/keys", tags=["Keys"])


@shape
class KeyList:
    items: list[KeyRecord]


@router.post("", status_code=201, openapi_extra=documented_body(KeyRequest))
def create_key(
    context: Ctx, caller: Who, body: Annotated[KeyRequest, Depends(body_of(KeyRequest))]
) -> NewKey:
    return keys.create_key(context, caller, body)


@router.get("")
def list_keys(context: Ctx, caller: Who) -> KeyList:
    return KeyList(items=keys.list_keys(context, caller))


@router.post("/{key_id}/revoke")
def revoke_key(context: Ctx, caller: Who, key_id: str) -> KeyRecord:
    """Takes effect on every worker before this is answered."""
    return keys.revoke_key(context, caller, key_id)
