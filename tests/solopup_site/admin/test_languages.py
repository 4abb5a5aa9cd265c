import gettext
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.management import call_command
from django.utils import translation

from solopup_site.admin import phrases
from tests.inbox import make_pending

ROOT = Path(__file__).parents[3]
PACKAGES = ["ledger", "memory", "review", "solopup_site"]
LOCALES = ["zh_Hans", "zh_Hant"]


def read_catalogue(path):
    with path.open("rb") as file:
        return {key: text for key, text in gettext.GNUTranslations(file)._catalog.items() if key}


@pytest.mark.skipif(not shutil.which("xgettext") and not os.environ.get("CI"), reason="GNU gettext is not installed")
def test_every_string_is_translated_and_compiled(tmp_path, monkeypatch, settings):
    for folder in *PACKAGES, "templates":
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("training", "__pycache__"))
    settings.LOCALE_PATHS = [tmp_path / "solopup_site" / "locale"]
    monkeypatch.chdir(tmp_path)
    call_command("makemessages", locale=LOCALES, verbosity=0)
    for locale in LOCALES:
        folder = Path("solopup_site", "locale", locale, "LC_MESSAGES")
        for fault in "--untranslated", "--only-fuzzy":
            listed = subprocess.run(["msgattrib", "--no-obsolete", fault, folder / "django.po"], capture_output=True)
            assert listed.stdout.decode() == ""
        subprocess.run(["msgfmt", "--check-format", "-o", "fresh.mo", folder / "django.po"], check=True)
        assert read_catalogue(Path("fresh.mo")) == read_catalogue(ROOT / folder / "django.mo")


def test_the_services_still_say_the_sentences_that_are_looked_up():
    files = [file for package in PACKAGES for file in (ROOT / package).rglob("*.py") if file.parent.name != "admin"]
    code = re.sub(r'\{[^{}"\n]*\}', "%s", "".join(file.read_text(encoding="utf-8") for file in files))
    assert [sentence for sentence in phrases.SENTENCES if sentence not in code] == []


def test_known_sentences_are_translated_with_their_words_kept():
    with translation.override("zh-hans"):
        said = phrases.translate('The cited words do not have "5%". The cited words do not name "bun". Odd.')
    assert said == "引用的原话里没有“5%”。 引用的原话没有提到“bun”。 Odd."


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("zh-CN", ["收件箱", "不确定这是否要长期保留", "<summary>项目"]),
        ("zh-TW", ["收件匣", "不確定這是否要長期保留"]),
        ("fr", ["Inbox"]),
    ],
)
def test_the_browser_chooses_the_language(site, project, language, words):
    make_pending("Use pnpm.", project)
    with translation.override("en"):  # the request leaves its language active
        page = site.get(site.address("candidate_list"), headers={"accept-language": language}).text
    assert all(word in page for word in words)
