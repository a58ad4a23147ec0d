"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

LOG_INTERVAL_S = 30
T = TypeVar("T")
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Like `map`, but perhaps on other processes."""


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[str], None]]:
    """Yields `advance(note)`, to call after each of `total` steps."""
    console = Console(stderr=True, markup=False, highlight=False)
    name, note = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[note]}"))
    columns = (name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), note)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=total, note="")
        began = logged = time.monotonic()

        def advance(text: str) -> None:
            nonlocal logged
            bar.update(task, advance=1, note=text)
            if not console.is_terminal and time.monotonic() - logged > LOG_INTERVAL_S:
                logged = time.monotonic()
                left_s = (logged - began) * (total / bar.tasks[0].completed - 1)
                left = f"about {left_s / 60:.0f} min left" if left_s > 90 else ""
                console.print(
                    ", ".join(filter(None, [f"  {title} {bar.tasks[0].percentage:.0f}%", text, left])), soft_wrap=True
                )

        yield advance


def map_with_progress(title: str, mapper: Mapper, function: Callable[[Any], T], items: Collection[Any]) -> list[T]:
    results = []
    with progress(title, len(items)) as advance:
        for result in mapper(function, items):
            results.append(result)
            advance("")
    return results
