import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from support import DEVICES, SMALL, record_devices, run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    for name in (
        "RFFACTORY_DATA",
        "RFFACTORY_RECIPES",
        "DAGSTER_HOME",
        *(f"RFFACTORY_{n}" for n in ("SCHEDULER", "DEVICE", "GENERATION")),
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """The folder of a whole simulated build. Tests only read it."""
    return Path(run(tmp_path_factory.mktemp("small"), SMALL)["folder"])


@pytest.fixture(scope="session")
def devices(tmp_path_factory):
    """The folder of a whole build from captures. Tests only read it."""
    folder = tmp_path_factory.mktemp("devices")
    record_devices(folder)
    return Path(run(folder, DEVICES + "models: {best: {epochs: 150, width: 8}}")["folder"])


@pytest.fixture(scope="session")
def recordings():
    if not os.environ.get("RFFACTORY_TEST_RECORDINGS"):
        pytest.skip("RFFACTORY_TEST_RECORDINGS is not set")
    return Path(os.environ["RFFACTORY_TEST_RECORDINGS"])


@pytest.fixture
def page():
    """A browser page that may load only local files and loopback."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1500, "height": 950})
        page.route(lambda url: not url.startswith(("file:", "http://127.0.0.1:")), lambda route: route.abort())
        yield page
        browser.close()
