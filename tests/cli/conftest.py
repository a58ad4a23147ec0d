import json

import pytest

from support import cli


@pytest.fixture
def said(tmp_path, monkeypatch):
    """Runs a command in the test's own folder, and returns its JSON."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        result = cli(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run
