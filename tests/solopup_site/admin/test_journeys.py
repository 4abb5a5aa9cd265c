"""The demo, in a real browser."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service import SOLOPUP

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 90_000  # milliseconds; only a failure waits so long
expect.set_options(timeout=PATIENCE)
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """Opens the demo's pages. Any script error, failed request or request to another host fails the test."""
    assert CHROMIUM, "CI must install Chromium."
    scratch = tmp_path_factory.mktemp("demo")
    (scratch / "temp").mkdir()
    environment = os.environ | {"SOLOPUP_HOME": str(scratch / "real"), "TMPDIR": str(scratch / "temp")}
    environment |= {"SOLOPUP_DATABASE_URL": "not for the demo", "SOLOPUP_TIME_ZONE": "UTC"}
    environment["SOLOPUP_MODEL_CACHE"] = str(scratch / "models")
    command = [SOLOPUP, "demo", "--print"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            link = next(line.strip() for line in demo.stdout if "http" in line)
            with sync_playwright() as playwright:
                yield make_visitor(playwright.chromium.launch(executable_path=CHROMIUM), link)
        finally:
            demo.terminate()
    assert not (scratch / "real").exists() and not list(scratch.glob("models/**/*.*"))
    assert os.name == "nt" or not list((scratch / "temp").iterdir())  # Windows cannot ask a process to stop


def make_visitor(browser, link):
    address = link.split("/admin/")[0]

    @contextmanager
    def visit(**options):
        options = {"locale": "en-US", "timezone_id": "Asia/Taipei"} | options
        page, faults = browser.new_page(**options), []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(link)
        # The first page loads again once it has told the service the browser's zone.
        expect(page.locator("html")).to_have_attribute("data-zone", "Asia/Taipei")
        page.wait_for_load_state()
        yield page
        page.close()
        assert faults == []

    return visit


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def strike(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_every_section_fits_a_phone_in_chinese(visit):
    with visit(locale="zh-CN", viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        for section in "收件箱", "记忆", "项目", "记录", "模型调用", "审计记录", "首页":
            press(page, section)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, section


def test_why_it_believes_that_takes_one_click_from_a_search(visit):
    with visit() as page:
        press(page, "Memories")
        page.keyboard.press("/")
        page.keyboard.type("gateway timeout")
        strike(page, "Enter")
        press(page, "The payment gateway timeout is 30 seconds.")
        expect(page.locator("mark").first).to_contain_text("timeout is 30 seconds")
        expect(page.locator(".timeline del")).to_have_text("10")
        press(page, "Revert to this")
        expect(page.locator(".statement")).to_have_text("The payment gateway timeout is 10 seconds.")


def test_clearing_the_inbox_by_double_click_keys_and_in_bulk(visit):
    with visit() as page:
        press(page, "Inbox")
        cards = page.locator(".candidate")
        expect(cards).to_have_count(4)
        with page.expect_navigation():
            cards.filter(has_text="every Thursday").get_by_role("button", name="Keep both").click()
        # The second click of a double click, after the page has already changed under the pointer.
        page.get_by_role("button", name="Reject", exact=True).first.hover()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.reload()
        expect(cards).to_have_count(3)

        page.keyboard.press("j")
        strike(page, "e")
        page.get_by_label("What to remember").fill("每一章控制在 4500 字以内。")
        strike(page, "Control+Enter")
        strike(page, "a")
        expect(cards).to_have_count(1)

        expect(cards).not_to_contain_text("my wife")
        press(page, "Show")
        expect(cards).to_contain_text("my wife")
        page.get_by_label("Select all").check()
        expect(page.get_by_role("button", name="Reject selected")).to_be_enabled()
        strike(page, "r")
        expect(page.get_by_role("status")).to_have_text("1 × Rejected.")
        expect(page.get_by_text("Nothing waits for you")).to_be_visible()
        press(page, "Hide it now")
        press(page, "Memories")
        expect(page.locator(".rows")).to_contain_text("4500 字")
        expect(page.locator(".rows")).to_contain_text("under 400 lines")


def test_adding_previewing_and_erasing(visit):
    with visit() as page:
        press(page, "Projects")
        press(page, "invoices")
        project = page.url
        press(page, "Add a memory")
        page.get_by_label("What to remember").fill("Round half to even.")
        press(page, "Save")
        memory = page.url
        page.goto(project)
        page.get_by_label("Your first message").fill("How do we round?")
        press(page, "Show the briefing")
        expect(page.locator("#briefing")).to_contain_text("Round half to even.")
        page.goto(memory)
        press(page, "Erase…")
        page.get_by_label("I understand").check()
        press(page, "Erase for good")
        expect(page.get_by_role("status")).to_have_text("Erased.")
        page.goto(project)
        expect(page.locator("#briefing")).not_to_contain_text("Round half to even.")
