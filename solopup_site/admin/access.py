"""Sign-in links. Commands import this, so it loads none of the admin's pages."""

import os
import sys
import webbrowser

from django.contrib.auth.models import User
from sesame.utils import get_query_string

from solopup_site.startup import OWNER


def sign_in_link(address: str) -> str:
    """Good for one visit within `SESAME_MAX_AGE`. Show it to a person, and never write it to a log."""
    return f"{address.rstrip('/')}/admin/enter/{get_query_string(User.objects.get(username=OWNER))}"


def open_in_browser(link: str) -> bool:
    """With no desktop, as over SSH, Python would start a text browser, which uses the link up."""
    desktop = sys.platform in ("win32", "darwin") or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys()
    return bool(desktop) and webbrowser.open(link)
