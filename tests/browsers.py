"""The system's own Chromium and Firefox, headless, and making no connection of their own."""

import shutil
from contextlib import ExitStack, contextmanager
from functools import cache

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
# For printing, dark mode and turning scripts off, which Playwright cannot do in Firefox, and for mere variants.
ONLY_CHROMIUM = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def one_case_in_firefox(name, cases):
    """Every case in Chromium, and the first in Firefox too, which is slower to drive."""
    pairs = [*(("chromium", case) for case in cases), ("firefox", cases[0])]
    return pytest.mark.parametrize(("browser", name), pairs, indirect=["browser"])


def executable(name):
    return next(filter(None, map(shutil.which, PROGRAMS[name])), None)


@contextmanager
def browsers():
    """A function that gives a browser by its name, and launches each only once."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, ExitStack() as running:

        @cache
        def launched(name):
            browser = getattr(playwright, name).launch(executable_path=executable(name), **OPTIONS[name])
            return running.enter_context(browser)

        yield launched
