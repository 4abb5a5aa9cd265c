"""Bearer tokens. They open the API and nothing else."""

from dataclasses import dataclass

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare
from ninja.security import HttpBearer

from ledger.folders import Folder, identify
from solopup_site.api.requests import PlaceIn, Repository
from solopup_site.operations.seat import Seat


@dataclass(frozen=True)
class Caller:
    device: str = ""  # empty for this machine

    def locate(self, cwd: str, repository: Repository | None = None) -> Folder:
        return identify(cwd)

    def seat(self, body: PlaceIn) -> Seat:
        return Seat(body.session, self.locate(body.cwd, body.repository), body.route, body.subagent)


class ApiRequest(HttpRequest):
    auth: Caller


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        return Caller() if constant_time_compare(token, settings.SOLOPUP_TOKEN) else None
