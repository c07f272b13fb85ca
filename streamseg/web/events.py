"""The API: stored events and their pictures."""

from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from pydantic import BaseModel

from streamseg.catalog.store import Catalog, StoredEvent
from streamseg.events import EVENT_TYPES

MAX_PAGE = 10_000


class Page(BaseModel):
    items: list[dict[str, Any]]
    next: str


def event_routes(catalog: Catalog) -> APIRouter:
    router = APIRouter()
    media = catalog.media.resolve()

    @router.get("/", include_in_schema=False)
    async def front() -> Response:
        return RedirectResponse("api/events")

    @router.get("/api/events", response_model=Page)
    def events(
        type: str = "",
        source: str = "",
        after: Annotated[str, Query(pattern=r"^[0-9]{0,18}$")] = "",
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
    ) -> Response:
        """Events in storage order. Pass `next` back as `after`; no items means none yet."""
        if type and type not in EVENT_TYPES:
            raise HTTPException(422, f"type must be one of {', '.join(EVENT_TYPES)}")
        cursor = int(after or 0)
        found = catalog.events(type=type, source=source, after=cursor, limit=limit)
        items = list(map(_item, found))
        return JSONResponse({"items": items, "next": str(found[-1].seq if found else cursor)})

    @router.get("/api/files")
    def files(
        after: Annotated[str, Query(pattern=r"^([0-9a-f]{2})*$")] = "",
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
    ) -> Page:
        """The indexed files by name, each with its analysis and whether it is missing."""
        found = catalog.files(after=bytes.fromhex(after).decode(errors="replace"), limit=limit)
        cursor = found[-1].source.encode().hex() if found else after
        return Page(items=[file._asdict() for file in found], next=cursor)

    @router.get("/api/media/{path:path}")
    def picture(path: str) -> FileResponse:
        """A crop, mask or keyframe, at the address that its event gives."""
        try:
            file = (media / path).resolve()
            found = file.is_relative_to(media) and file.is_file()
        except (OSError, ValueError):
            found = False
        if not found:
            raise HTTPException(404, "no such picture")
        return FileResponse(file)

    return router


def _item(event: StoredEvent) -> dict[str, Any]:
    if not event.pictures:
        return event.fields
    pictures = [
        {"url": _url(path), "mask_url": mask and _url(mask)} for path, mask in event.pictures
    ]
    return event.fields | {"pictures": pictures}


def _url(path: str) -> str:
    return f"/api/media/{quote(path)}"
