"""From a key to a caller."""

from domain.access import Caller, key_digest
from domain.errors import UnauthenticatedError
from service.context import Catalog, Context


def authenticate(context: Context, key: str) -> Caller:
    with context.store.transaction() as tx:
        return caller_in(context.catalog(tx), key_digest(key))


def recognise(context: Context, key: str) -> Caller | None:
    """Without the database. The use case must confirm that the key is still in force."""
    return context.last_catalog.callers.get(key_digest(key))


def caller_in(catalog: Catalog, credential: bytes) -> Caller:
    if (caller := catalog.callers.get(credential)) is None:
        raise UnauthenticatedError("The key is unknown or was revoked.")
    return caller
