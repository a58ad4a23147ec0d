"""Importing the modules that hold users' own parts. Only a recipe, a user's call or an entry point names one."""

import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from rffactory.core.errors import InputError
from rffactory.core.fingerprint import fingerprint

ENTRY_POINTS = "rffactory.plugins"
_IMPORT = re.compile(rb"^\s*(?:from|import)\s+(\w+)", re.MULTILINE)

loaded: dict[str, str] = {}
"""Each plugin by a name that a worker can load it by, with the hash of its source if it is a file."""


def load_plugin(name: str | os.PathLike[str], folder: Path = Path()) -> None:
    """Import a Python file, or a module that is in `folder` or installed. A file is run again if it has changed."""
    path = (folder / Path(name).expanduser()).absolute()
    files = (path, path.with_name(f"{path.name}.py"), path / "__init__.py")
    if file := next((file for file in files if file.suffix == ".py" and os.path.isfile(file)), None):  # noqa: PTH113
        if loaded.get(str(file)) != (code := source_hash(file)):
            with _blamed(str(file)):
                _run(file)
            loaded[str(file)] = code
    elif path.suffix == ".py" or not all(part.isidentifier() for part in path.name.split(".")):
        raise InputError(f"there is no plugin {path}. Give a Python file, or the name of an installed module.")
    else:
        with _blamed(path.name):
            import_module(path.name)
        loaded[path.name] = ""


@cache
def load_installed() -> None:
    for entry in entry_points(group=ENTRY_POINTS):
        with _blamed(f"{entry.value}, an entry point of {entry.dist and entry.dist.name},"):
            entry.load()


def source_hash(file: Path) -> str:
    """Of a plugin's file or its whole package, and of the modules beside that which it imports."""
    return fingerprint([path.read_bytes().hex() for path in _sources(file)])


def _sources(file: Path) -> list[Path]:
    top = file
    while (top.parent / "__init__.py").exists() and top != top.parent:
        top = top.parent
    found, pending = [], [top]
    while pending:
        path = pending.pop()
        for source in sorted(path.rglob("*.py")) if path.is_dir() else [path]:
            if source not in found:
                found.append(source)
                names = (name.decode() for name in _IMPORT.findall(source.read_bytes()) if name != b"rffactory")
                beside = (near for name in names for near in (f"{name}.py", f"{name}/__init__.py"))
                is_installed = top.parent.name.endswith("-packages")
                pending += [
                    _top(top.parent / near) for near in beside if not is_installed and (top.parent / near).exists()
                ]
    return found


def _top(file: Path) -> Path:
    return file.parent if file.name == "__init__.py" else file


def _run(file: Path) -> None:
    """Under a name of its own, since it may be called signal.py; and from its source, since a .pyc may be stale."""
    name, folder = f"rffactory_plugin_{_top(file).stem}", str(_top(file).parent)
    sources = set(map(str, _sources(file)))
    for key in [
        key
        for key, old in sys.modules.items()
        if key != "__main__" and getattr(old, "__dict__", {}).get("__file__") in sources
    ]:
        del sys.modules[key]
    sys.path += [folder] * (folder not in sys.path)
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__path__ = str(file), [str(file.parent)]
    exec(compile(file.read_bytes(), file, "exec"), vars(module))


@contextmanager
def _blamed(plugin: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        where = f" at {frames[0].filename}:{frames[0].lineno}" if frames else ""
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"the plugin {plugin} cannot be loaded{where}: {cause}") from error
