"""`rffactory ui`."""

import os
import signal
import socket
import sys
from pathlib import Path

from rffactory.core.errors import InputError
from rffactory.pipelines.discovery import discover

HOST = "127.0.0.1"


def serve(recipes: Path | None, *, data: Path, port: int) -> None:
    """Become `dagster dev`. Run history is kept in the data folder, unless DAGSTER_HOME names another place."""
    os.environ["RFFACTORY_DATA"] = str(data.absolute())
    if recipes:
        os.environ["RFFACTORY_RECIPES"] = str(recipes.expanduser().absolute())
    discover()  # here a fault gets a plain message, and not a server with nothing in it
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"port {port} cannot be used: {os.strerror(error.errno or 0)}. Choose another with --port."
        ) from None
    if not os.environ.get("DAGSTER_HOME"):
        home = data.absolute() / ".dagster"
        home.mkdir(parents=True, exist_ok=True)
        if not (home / "dagster.yaml").exists():
            (home / "dagster.yaml").write_text("telemetry:\n  enabled: false\nnux:\n  enabled: false\n")
        os.environ["DAGSTER_HOME"] = str(home)
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"  # whatever the user's own DAGSTER_HOME says
    # A script's `&` starts a command with SIGINT ignored. Dagster would then ignore SIGTERM too, and never stop.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    print(f"The Dagster UI will be at http://{HOST}:{port}. Ctrl-C stops it.", flush=True)
    command = f"dagster dev -m rffactory.pipelines --host {HOST} --port {port} --log-level warning".split()
    os.execv(sys.executable, [sys.executable, "-W", "ignore:Function `dev_command`", "-m", *command])
