"""The report in headless Chromium, which must log no error and ask for nothing."""

import shutil
from contextlib import contextmanager

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def opened(path, width=1200):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, faults, requests = browser.new_page(viewport={"width": width, "height": 900}), [], []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        yield page
        browser.close()
    assert not faults
    assert len([url for url in requests if not url.startswith("data:")]) == 1
