"""The API: search by example, and shots that several files share."""

import asyncio
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool

from streamseg.appearance.example import MAX_BYTES, TOO_MANY_BYTES, Example, TooLargeError
from streamseg.catalog.search.model import (
    DEFAULT_GROUPS,
    MAX_GROUPS,
    Duplicates,
    Filters,
    Matches,
)

if TYPE_CHECKING:
    from streamseg.catalog.search.searcher import Searcher

_PICTURE = {"schema": {"type": "string", "format": "binary"}}
_BODY = {"required": True, "content": {"image/png": _PICTURE, "image/jpeg": _PICTURE}}


def search_routes(folder: Path) -> APIRouter:
    router = APIRouter()
    # One of each at a time: a decoded picture, or the sorted codes, can take hundreds of megabytes.
    searching, sorting = asyncio.Lock(), asyncio.Lock()

    @cache
    def searcher() -> "Searcher":
        from streamseg.catalog.search.searcher import Searcher

        return Searcher(folder)

    def find(content: bytes, filters: Filters) -> Matches:
        try:
            example = Example.decode(content)
        except ValueError as error:
            raise HTTPException(
                413 if isinstance(error, TooLargeError) else 422, str(error)
            ) from None
        return Matches(matches=searcher().search(example, filters))

    @router.post("/api/search", openapi_extra={"requestBody": _BODY})
    async def search(request: Request, filters: Annotated[Filters, Query()]) -> Matches:
        """The shots and objects most like the PNG or JPEG picture that is the request's body."""
        content = await _body(request)
        async with searching:
            return await run_in_threadpool(find, content, filters)

    @router.get("/api/duplicates")
    async def duplicates(
        source: str = "", limit: Annotated[int, Query(ge=1, le=MAX_GROUPS)] = DEFAULT_GROUPS
    ) -> Duplicates:
        """Shots that appear in several files."""
        async with sorting:
            found = await run_in_threadpool(lambda: searcher().duplicates(source, limit))
        return Duplicates(duplicates=found)

    return router


async def _body(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "send the picture itself as the body, not a form")
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise HTTPException(413, TOO_MANY_BYTES)
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_BYTES:
            raise HTTPException(413, TOO_MANY_BYTES)
    return bytes(content)
