"""What the commands print, and how they end."""

import errno
import json
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar

from rffactory.core.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")

CHECK_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def exit_on_bad_input(command: Callable[P, T]) -> Callable[P, T]:
    @wraps(command)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return command(*args, **kwargs)
        except InputError as error:
            message = str(error)
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                message = "the disk is full. Nothing is lost: make room, and run this again to go on."
        print(f"Error: {message}", file=sys.stderr)
        sys.exit(BAD_INPUT)

    return guarded


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    """Plain columns that are never cut short, whatever the terminal's width."""
    lines = [header, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
