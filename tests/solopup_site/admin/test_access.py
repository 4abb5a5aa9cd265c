import time
from datetime import UTC, datetime

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from memory.models import Memory
from solopup_site.admin.access import sign_in_link
from solopup_site.admin.site import site as admin_site
from tests.factories import SourceFactory, make_memory


def test_a_link_signs_in_once(stranger):
    link = sign_in_link("")
    assert "What your agent remembers" in stranger.get(link, follow=True).text
    assert "expired" not in stranger.get(link, follow=True).text  # still signed in
    stranger.logout()
    assert "expired or was already used" in stranger.get(link, follow=True).text


def test_a_link_expires(stranger, monkeypatch):
    link, later = sign_in_link(""), time.time() + settings.SESAME_MAX_AGE + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert "expired or was already used" in stranger.get(link, follow=True).text


@pytest.mark.parametrize("method", ["get", "post"])
def test_the_plugins_token_opens_no_page(stranger, method):
    routes = [url for section in admin_site._registry.values() for url in section.urls]
    addresses = [reverse(f"admin:{url.name}", args=[1] * len(url.pattern.converters)) for url in routes]
    for address in ["/admin/", "/admin/private-text/", *addresses]:
        response = getattr(stranger, method)(address, headers={"authorization": f"Bearer {settings.SOLOPUP_TOKEN}"})
        assert response.url.startswith("/admin/login/"), address


def test_a_password_is_set_without_an_old_one_and_changed_only_with_it(site, stranger):
    assert "That is not the password" in stranger.press("login", username="owner", password="green tea leaves")
    site.press("password_change", new_password1="green tea leaves", new_password2="green tea leaves")
    site.press("password_change", new_password1="black tea leaves", new_password2="black tea leaves")
    assert User.objects.get().check_password("green tea leaves")
    assert "What your agent remembers" in stranger.press("login", username="owner", password="green tea leaves")


def test_only_a_post_from_our_own_page_changes_anything(site, project):
    address = site.address("memory_forget", make_memory("Use npm.", project))
    strict = Client(enforce_csrf_checks=True, headers={"host": "127.0.0.1"})
    strict.cookies = site.cookies
    assert (site.get(address).status_code, strict.post(address).status_code) == (405, 403)
    assert Memory.objects.get().state == "active"


def test_the_stock_forms_are_gone(site, project):
    memory = make_memory("Use npm.", project)
    for page in "change", "delete", "history":
        assert site.post(f"{site.address('memory_detail', memory)}{page}/", {"post": "yes"}).status_code == 404
    site.press("memory_list", action="delete_selected", _selected_action=memory.pk, index=0, post="yes")
    assert Memory.objects.exists()


@pytest.mark.parametrize("page", ["https://example.org/", "//example.org/", "admin:logout"])
def test_a_button_returns_only_to_this_site(site, page):
    assert site.post(site.address("private_text"), {"next": page}).url == "/admin/"


@pytest.mark.parametrize(
    ("cookie", "shown"),
    [("Asia/Shanghai", "8:30 p.m."), ("Nowhere/Land", "7:30 a.m."), ("../zone", "7:30 a.m."), ("Asia", "7:30 a.m.")],
)
def test_times_are_in_the_browsers_zone_or_else_the_services(site, settings, cookie, shown):
    settings.TIME_ZONE = "America/New_York"
    site.cookies["solopup_zone"] = cookie
    assert shown in site.read("source_detail", SourceFactory(said_at=datetime(2026, 1, 5, 12, 30, tzinfo=UTC)))
