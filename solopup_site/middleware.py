"""Keeps pages on other sites away from the service, DNS rebinding included."""

from collections.abc import Callable

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse

View = Callable[[HttpRequest], HttpResponse]


def refuse_foreign_requests(get_response: View) -> View:
    def check(request: HttpRequest) -> HttpResponse:
        try:
            host = request.get_host()
        except DisallowedHost:
            return JsonResponse({"detail": "Host: not a name of this service (SOLOPUP_ALLOWED_HOSTS)."}, status=403)
        if request.META.get("HTTP_ORIGIN") not in (None, f"http://{host}", f"https://{host}"):
            return JsonResponse({"detail": "Origin: requests from other sites are refused."}, status=403)
        return get_response(request)

    return check
