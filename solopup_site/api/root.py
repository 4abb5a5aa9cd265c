"""The API under /api/v1. Every error is `{detail}`: one sentence that names the field."""

import logging
from importlib.metadata import version

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import ValidationError
from ninja.openapi.docs import ABS_TPL_PATH

from ledger.errors import Refused
from memory.recall import indexer
from solopup_site.api import calls, conversation, listings, tools
from solopup_site.api.auth import TokenAuth
from solopup_site.api.replies import Health, Problem

logger = logging.getLogger(__name__)
VERSION = version("solopup-memory")


class LocalDocs(Swagger):
    template_cdn = str(ABS_TPL_PATH / "swagger.html")  # the page that makes no outside request


api = NinjaAPI(title="SoloPup Memory", version=VERSION, auth=TokenAuth(), urls_namespace="api", docs=LocalDocs())
for module in conversation, tools, calls, listings:
    api.add_router("", module.router)


@api.get("/health", auth=None, response=Health)
def health(request: HttpRequest) -> Health:
    progress = indexer.progress()
    return Health(version=VERSION, semantic=progress.semantic, indexing=progress.indexing)


@api.exception_handler(ValidationError)
def name_the_field(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problems = (
        f"{'.'.join(map(str, found['loc'][2:] or found['loc'][1:]))}: {found['msg'].removeprefix('Value error, ')}"
        for found in error.errors[:5]
    )
    return _problem(request, "; ".join(problems), 422)


@api.exception_handler(Refused)
def refuse(request: HttpRequest, error: Refused) -> HttpResponse:
    return _problem(request, str(error), 400)


@api.exception_handler(OperationalError)
def unavailable(request: HttpRequest, error: OperationalError) -> HttpResponse:
    logger.error("The database failed: %s", error)
    return _problem(request, f"Nothing was saved. The database failed: {error}.", 503)


def _problem(request: HttpRequest, detail: str, status: int) -> HttpResponse:
    return api.create_response(request, Problem(detail=detail), status=status)
