"""The live page, on loopback."""

import base64
import json
import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np

from rffactory.core.errors import InputError

HOST, KEPT_SECONDS, MOST_SHOWN = "127.0.0.1", 120, 200


class Board:
    """The latest lines, numbered."""

    def __init__(self, facts: dict[str, Any]) -> None:
        self.facts, self._lines, self._count = facts, deque[dict[str, Any]](maxlen=KEPT_SECONDS), 0

    def add(self, line: dict[str, Any], cells: np.ndarray | None) -> None:
        self._count += 1
        picture = None if cells is None else {"bins": cells.shape[1], "cells": base64.b64encode(cells.data).decode()}
        self._lines.append(line | {"detections": line["detections"][:MOST_SHOWN], "n": self._count, "picture": picture})

    def after(self, number: int) -> dict[str, Any]:
        return self.facts | {"lines": [line for line in list(self._lines) if line["n"] > number]}


@contextmanager
def serving(board: Board, port: int) -> Iterator[str]:
    """Yields the page's address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path, _, number = self.path.partition("?after=")
            if self.headers.get("Host", "").rpartition(":")[0] not in (HOST, "localhost"):  # another site's name for it
                return self.send_error(HTTPStatus.FORBIDDEN)
            if path == "/":
                kind, content = "text/html; charset=utf-8", Path(__file__).with_name("page.html").read_bytes()
            elif path == "/lines" and number.isdecimal():
                kind, content = "application/json", json.dumps(board.after(int(number[:12]))).encode()
            else:
                return self.send_error(HTTPStatus.NOT_FOUND)
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", kind)
            self.send_header("Cache-Control", "no-store")
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, format: str, *arguments: Any) -> None:
            pass

    try:
        server = ThreadingHTTPServer((HOST, port), Handler)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"port {port} cannot be used: {cause}. Choose another with --port, or 0 for any.") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()
