"""The JSON files that describe stored data."""

import json
import os
from pathlib import Path
from typing import Any

from rffactory.core.errors import InputError

FORMAT_VERSION = 1


def write_document(path: Path, content: dict[str, Any], *, indent: int | None = 1) -> None:
    """Write `content` with the format version, so that a reader sees all of it or none."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    partial.write_text(json.dumps({"format": FORMAT_VERSION, **content}, indent=indent, allow_nan=False), "utf-8")
    partial.replace(path)


def read_document(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        newer = content.pop("format") > FORMAT_VERSION
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path}: the file is damaged. Restore it, or delete its folder and build again.") from None
    if newer:
        raise InputError(f"{path}: written by a newer RF Factory. Upgrade to open it.")
    return content
