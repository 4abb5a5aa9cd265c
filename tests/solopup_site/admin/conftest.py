import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from solopup_site.startup import OWNER
from tests.factories import ProjectFactory


class Browser(Client):
    """Returns the text of the page that each request ends on."""

    def read(self, name, /, *rows, **query):
        return self._text(self.get(self.address(name, *rows), query, follow=True))

    def press(self, name, /, *rows, **data):
        return self._text(self.post(self.address(name, *rows), data, follow=True))

    @staticmethod
    def address(name, *rows):
        return reverse(f"admin:{name}", args=[row.pk for row in rows])

    @staticmethod
    def _text(response):
        assert response.status_code == 200
        return response.text


@pytest.fixture
def stranger(store):
    User.objects.create_superuser(OWNER)
    return Browser(headers={"host": "127.0.0.1"})


@pytest.fixture
def site(stranger):
    browser = Browser(headers={"host": "127.0.0.1"})
    browser.force_login(User.objects.get())
    return browser


@pytest.fixture
def project(store):
    return ProjectFactory(name="shop")
