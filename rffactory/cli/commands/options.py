"""The arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rffactory.cli.output import exit_on_bad_input

if TYPE_CHECKING:
    from rffactory.recordings.recording import Stated

USUAL_DATA = Path("data")


@exit_on_bad_input
def _load_plugins(names: list[str] | None) -> list[str] | None:
    for name in names or ():
        from rffactory.core.plugins import load_plugin

        load_plugin(name)
    return names


def _expanded(folder: Path) -> Path:
    return folder.expanduser()


Data = Annotated[
    Path, typer.Option(envvar="RFFACTORY_DATA", metavar="DIR", callback=_expanded, help="The data folder.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
Plugins = Annotated[
    list[str] | None,
    typer.Option(
        "--plugin", metavar="MODULE", callback=_load_plugins, help="A file or module with your own parts. Repeatable."
    ),
]
SampleRate = Annotated[
    str | None, typer.Option(metavar="RATE", help="The captures' rate, such as 250k, where they don't say.")
]
Datatype = Annotated[
    str | None,
    typer.Option(
        metavar="TYPE", help="Their format, where they don't say: cf32, ci16, ci8, cu8 or another SigMF name."
    ),
]
Variable = Annotated[
    str | None, typer.Option(metavar="NAME", help="Which array of a MATLAB, NumPy or HDF5 file holds the samples.")
]
Channel = Annotated[int | None, typer.Option(metavar="N", help="Which channel to read, from 0, if there are several.")]


def stated(**options: object) -> "Stated":
    """What the options say of a capture."""
    from rffactory.core.settings import validate
    from rffactory.recordings.recording import Stated

    return validate(Stated, options)
