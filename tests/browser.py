"""A report in the real Chromium that is on PATH."""

import shutil
from contextlib import contextmanager
from typing import NamedTuple

from playwright.sync_api import Page, sync_playwright

CHROMIUM = shutil.which("chromium")
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Visit(NamedTuple):
    page: Page
    complaints: list[str]  # console messages, exceptions and dialogs
    requests: list[str]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        browser.close()


def visit(browser, path, width=1100, height=900):
    """Scripts are allowed, as they are for a reader. Requests are noted, and the browser is offline."""
    seen = Visit(browser.new_page(viewport={"width": width, "height": height}, offline=True), [], [])
    seen.page.on("console", lambda message: seen.complaints.append(message.text))
    seen.page.on("pageerror", lambda error: seen.complaints.append(str(error)))
    seen.page.on("dialog", lambda dialog: (seen.complaints.append(dialog.message), dialog.dismiss()))
    seen.page.on("request", lambda request: seen.requests.append(request.url))
    seen.page.goto(path.as_uri())
    return seen
