"""A call, packed so that another process can make it: on this machine, or on one that shares its disk."""

import os
import pickle
import sys
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rffactory.core.errors import InputError
from rffactory.core.fingerprint import package_fingerprint
from rffactory.core.memory import keep_freed_memory
from rffactory.core.plugins import load_plugin, loaded

Packed = tuple[list[str], bytes]


def packed(function: Callable[[Any], Any], item: object) -> Packed:
    """The call is pickled apart, since its plugins must be loaded before it can be read."""
    return list(loaded), pickle.dumps((function, item))


def run_packed(call: Packed) -> Any:
    for plugin in call[0]:
        load_plugin(plugin)
    function, item = pickle.loads(call[1])
    return function(item)


@cache
def versions() -> dict[str, str]:
    """Of all that the samples depend on."""
    packages = {name: version(name).partition("+")[0] for name in ("numpy", "scipy", "numba", "torch", "distributed")}
    return {"Python": "{}.{}".format(*sys.version_info), "RF Factory": package_fingerprint()} | packages


def check_machine(wanted: dict[str, str], token: str | None = None, files: tuple[str, ...] = ()) -> None:
    """That it has the `wanted` versions, can write beside `token`, and can read `files`."""
    if others := [f"{name} {own}, not {wanted[name]}" for name, own in versions().items() if own != wanted[name]]:
        raise InputError(f"it has {'; '.join(others)}. Install the same versions there, and start it again.")
    if token and not (Path(token).exists() and os.access(Path(token).parent, os.W_OK)):
        raise InputError(f"it cannot write to {Path(token).parent}. Put the data folder on a disk that all share.")
    if unseen := next((file for file in files if not os.access(file, os.R_OK)), None):
        raise InputError(f"it cannot read {unseen}. Put the recordings on a disk that all share, at the same path.")


def run_checked(wanted: dict[str, str], token: str, call: Packed) -> Any:
    """A worker may have joined after the others were checked."""
    try:
        check_machine(wanted, token)
    except InputError as error:
        raise InputError(f"a worker that has just joined cannot be used: {error}") from None
    keep_freed_memory()
    return run_packed(call)
