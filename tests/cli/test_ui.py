import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from common import free_port
from playwright.sync_api import expect

from support import SMALL, write


@pytest.fixture
def ui(tmp_path):
    """Started as a script's `&` would start it, with SIGINT ignored. It must stop on that signal all the same."""
    write(tmp_path / "recipes", SMALL.replace("epochs: 25", "epochs: 2"))
    port = free_port()
    command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", sys.executable, "-m", "rffactory", "ui"]
    options = ["--recipes", "recipes", "--port", str(port)]
    with subprocess.Popen([*command, *options], cwd=tmp_path, start_new_session=True) as server:
        try:
            for _ in range(240):
                assert server.poll() is None
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
            server.send_signal(signal.SIGINT)
            assert server.wait(90) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def test_the_ui_shows_the_graph_builds_it_and_shows_pictures(page, ui, tmp_path):
    page.set_default_timeout(60_000)
    page.goto(f"{ui}/locations/rffactory.pipelines/asset-groups/small")
    for name in ("examples", "raw", "mixed", "spec", "cnn", "report"):
        expect(page.get_by_text(name, exact=True).first).to_be_visible(timeout=60_000)
    page.get_by_role("button", name=re.compile("Materialize all")).click()
    deadline = time.monotonic() + 180
    while not (tmp_path / "data/small/report/index.html").exists():
        assert time.monotonic() < deadline
        page.wait_for_timeout(500)
    for key in ("examples", "raw", "mixed", "features/spec", "models/cnn", "report"):
        page.goto(f"{ui}/assets/small/{key}")
        page.get_by_text("Show Markdown").click()
        picture = page.locator("img[src^='data:image/png']")
        expect(picture).to_be_visible(timeout=60_000)
        assert picture.evaluate("image => image.naturalWidth") > 300
    assert "enabled: false" in (tmp_path / "data/.dagster/dagster.yaml").read_text()
