"""JSON that is sent without FastAPI's checking and converting, which are slow on a large answer."""

import orjson
from fastapi import Response


class Json(Response):
    """Bytes are taken to be JSON already, so that a stored record is sent as it was hashed."""

    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return content if isinstance(content, bytes) else orjson.dumps(content)
