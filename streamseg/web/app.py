"""The routes that every role has."""

from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client.exposition import choose_encoder

from streamseg.errors import CatalogError
from streamseg.service.runtime import Service
from streamseg.web.events import event_routes
from streamseg.web.hosts import only_local_names
from streamseg.web.search import search_routes


def create_app(service: Service, *, loopback: bool) -> FastAPI:
    # FastAPI's own pages load their scripts from a third party.
    app = FastAPI(title="streamseg", version=version("streamseg"), docs_url=None, redoc_url=None)

    @app.get("/healthz")
    async def healthz() -> Response:
        """200 while the process works, whatever its cameras or Redis are doing."""
        return _status(None if service.healthy else "a thread has crashed")

    @app.get("/readyz")
    def readyz() -> Response:
        """200 while the bus answers and the catalogue can be written."""
        return _status(service.problem())

    @app.get("/metrics")
    def metrics(request: Request) -> Response:
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(service.metrics.registry), media_type=media_type)

    @app.exception_handler(CatalogError)
    async def unavailable(_: Request, error: CatalogError) -> Response:
        return JSONResponse({"detail": str(error)}, 503)

    if service.catalog:
        guards = [Depends(only_local_names)] if loopback else []
        app.include_router(event_routes(service.catalog), dependencies=guards)
        app.include_router(search_routes(service.catalog.folder), dependencies=guards)
    return app


def _status(problem: str | None) -> Response:
    return JSONResponse({"status": problem or "ok"}, 503 if problem else 200)
