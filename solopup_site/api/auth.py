"""Bearer tokens. They open the API and nothing else."""

from dataclasses import dataclass

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare
from ninja.security import HttpBearer

from ledger.folders import Folder, describe_elsewhere
from solopup_site.api.requests import PlaceIn, Repository
from solopup_site.devices import admit_device, locate_here
from solopup_site.operations.seat import Seat


@dataclass(frozen=True)
class Caller:
    device: str = ""  # empty for this machine

    def locate(self, cwd: str, repository: Repository | None = None) -> Folder:
        """A device's paths mean nothing on this disk, so they are never looked up here."""
        if not self.device:
            return locate_here(cwd)
        root, remote = (repository.root, repository.remote) if repository else (cwd, "")
        return describe_elsewhere(root, device=self.device, remote=remote)

    def seat(self, body: PlaceIn) -> Seat:
        return Seat(body.session, self.locate(body.cwd, body.repository), body.route, body.subagent)


class ApiRequest(HttpRequest):
    auth: Caller


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        if constant_time_compare(token, settings.SOLOPUP_TOKEN):
            return Caller()
        device = admit_device(token)
        return Caller(device.name) if device else None
