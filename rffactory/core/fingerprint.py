"""Short hashes of settings and of source code."""

import dataclasses
import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

OF_PLUGIN = "plugin "
"""Before the hash of a plugin's source, where that stands for a module."""
_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from (rffactory[\w.]+) import", re.MULTILINE)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()[:16]


def _plain(value: Any) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump()
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def code_fingerprint(*modules: str) -> str:
    """A hash of `modules`, of all that they import from this package at their top, and of their templates."""
    hashes: dict[str, str] = {}
    pending = list(modules)
    while pending:
        if (module := pending.pop()) not in hashes:
            hashes[module], imported = _read(module)
            pending += imported
    return fingerprint(sorted(hashes.items()))


def package_fingerprint() -> str:
    """A hash of the library's code, less the layers that only the process that runs a build uses."""
    files = (path.relative_to(_PACKAGE) for path in _PACKAGE.glob("*/**/*.py"))
    names = sorted(
        path.as_posix() for path in files if path.parts[0] not in ("assets", "resources", "pipelines", "cli")
    )
    return fingerprint([(name, (_PACKAGE / name).read_text("utf-8")) for name in names])


@cache
def _read(module: str) -> tuple[str, list[str]]:
    if module.startswith(OF_PLUGIN):
        return "", []
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    templates = sorted(path.parent.glob("*.jinja")) if path.with_suffix(".jinja").exists() else []
    texts = [file.read_text("utf-8") for file in (path.with_suffix(".py"), *templates) if file.exists()]
    return fingerprint(texts), _IMPORT.findall("".join(texts))
