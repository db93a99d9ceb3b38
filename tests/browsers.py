"""The system's own Chromium and Firefox, headless, and making no connection of their own."""

import shutil
from contextlib import contextmanager

import pytest

PROGRAMS = {"chromium": ["chromium", "chromium-browser", "google-chrome"], "firefox": ["firefox-esr", "firefox"]}
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
QUIET_FIREFOX = {"network.dns.disabled": True, "network.proxy.type": 0}
OPTIONS = {
    "chromium": {"args": QUIET_CHROMIUM},
    "firefox": {"channel": "moz-firefox", "firefox_user_prefs": QUIET_FIREFOX},  # a stock build, over WebDriver BiDi
}
# In Firefox, Playwright cannot print, ask for dark mode or turn scripts off.
ONLY_CHROMIUM = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def executable(name):
    return next(filter(None, map(shutil.which, PROGRAMS[name])), None)


@contextmanager
def launched(name):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = getattr(playwright, name).launch(executable_path=executable(name), **OPTIONS[name])
        yield browser
        browser.close()
