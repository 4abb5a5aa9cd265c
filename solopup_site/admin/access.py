"""Sign-in links. Commands import this, so it loads none of the admin's pages."""

from django.contrib.auth.models import User
from sesame.utils import get_query_string

from solopup_site.startup import OWNER


def sign_in_link(address: str) -> str:
    """Good for one visit within `SESAME_MAX_AGE`. Show it to a person, and never write it to a log."""
    return f"{address.rstrip('/')}/admin/enter/{get_query_string(User.objects.get(username=OWNER))}"
