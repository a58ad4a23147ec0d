"""The `rffactory` command's entry point."""

import atexit
import gc
import os
from collections.abc import Callable
from typing import Annotated

import typer

import rffactory
from rffactory.cli.commands import models, recipes
from rffactory.cli.output import exit_on_bad_input

app = typer.Typer(
    help="Build radio datasets, models and reports from a YAML recipe.",
    epilog="Start with `rffactory run demo`, or with `rffactory init FOLDER` for your own captures.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

COMMANDS: dict[str, Callable[..., None]] = {
    "inspect": recipes.inspect,
    "init": recipes.init,
    "plan": recipes.plan,
    "run": recipes.run,
    "builds": recipes.builds,
    "predict": models.predict,
    "live": models.live,
    "evaluate": models.evaluate,
    "export": models.export,
    "ui": recipes.ui,
    "list": recipes.list_parts,
    "schema": recipes.schema,
}
for name, command in COMMANDS.items():
    app.command(name)(exit_on_bad_input(command))


def _show_version(asked: bool) -> None:
    if asked:
        print(rffactory.__version__)
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    # Collecting among the imports' objects, as they load and at exit, is a quarter of a run that builds nothing.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
