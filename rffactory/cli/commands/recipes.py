"""The commands that lead from captures to a recipe, and from a recipe to its builds."""

from pathlib import Path
from typing import Annotated

import typer

from rffactory.cli.commands.options import (
    USUAL_DATA,
    Channel,
    Data,
    Datatype,
    Json,
    Plugins,
    SampleRate,
    Variable,
    stated,
)

RecipeName = Annotated[str, typer.Argument(metavar="RECIPE", help="A recipe file, or a bundled recipe's name.")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in models.best.epochs=5. Repeatable."),
]
Scale = Annotated[
    str | None, typer.Option(metavar="SHARE", help="Build this share, such as 0.1, of the examples and of the epochs.")
]
Only = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Build only this sweep's table, or this model. Repeatable.")
]


def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A capture.")],
    sample_rate: SampleRate = None,
    datatype: Datatype = None,
    variable: Variable = None,
    channel: Channel = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="PNG", help="Where to draw it. Default: in the data folder, under inspect/."
        ),
    ] = None,
    data: Data = USUAL_DATA,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Describe a capture, and draw it with its bursts boxed."""
    from rffactory.cli.inspect import inspect_file

    picture = output or data / "inspect" / f"{file.absolute().name}.png"
    said = stated(sample_rate=sample_rate, datatype=datatype, variable=variable, channel=channel)
    inspect_file(file, said, picture.expanduser(), as_json=as_json)


def init(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder of captures, or a CSV of their labels.")],
    sample_rate: SampleRate = None,
    datatype: Datatype = None,
    variable: Variable = None,
    channel: Channel = None,
    origin: Annotated[
        str | None,
        typer.Option("--from", metavar="ORIGIN", help="Where the labels are: folders, annotations, csv, set or names."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="YAML", help="The new recipe. Default: here, named for the folder."),
    ] = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Write a recipe for a folder of captures."""
    from rffactory.cli.init import write_recipe

    said = stated(sample_rate=sample_rate, datatype=datatype, variable=variable, channel=channel)
    write_recipe(folder.expanduser(), said, origin, output, plugins=plugins or [], as_json=as_json)


def plan(
    recipe: RecipeName,
    data: Data = USUAL_DATA,
    settings: Set = None,
    scale: Scale = None,
    only: Only = None,
    as_json: Json = False,
) -> None:
    """Check a recipe, and estimate its disk space and training time."""
    from rffactory.cli.plan import show_plan

    show_plan(recipe, _settings(settings, scale, only), data=data, as_json=as_json)


def run(
    recipe: RecipeName,
    data: Data = USUAL_DATA,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Worker processes. Default: one per core.")
    ] = None,
    scheduler: Annotated[
        str, typer.Option(metavar="URL", help="A Dask scheduler, as tcp://HOST:PORT. Default: RFFACTORY_SCHEDULER.")
    ] = "",
    device: Annotated[
        str,
        typer.Option(metavar="NAME", help="cpu, cuda or cuda:N. Default: RFFACTORY_DEVICE, or CUDA if there is one."),
    ] = "",
    until: Annotated[
        str, typer.Option(metavar="STAGE", help="Stop after examples, raw, mixed, features or models.")
    ] = "report",
    settings: Set = None,
    scale: Scale = None,
    only: Only = None,
    as_json: Json = False,
) -> None:
    """Build a recipe, skipping the stages that have not changed."""
    from rffactory.cli.run import run_recipe

    run_recipe(
        recipe,
        _settings(settings, scale, only),
        data=data,
        workers=workers or 0,
        scheduler=scheduler,
        device=device,
        until=until,
        as_json=as_json,
    )


def builds(
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="A recipe's name, or its <data>/<recipe> folder.")],
    data: Data = USUAL_DATA,
    as_json: Json = False,
) -> None:
    """List a recipe's builds, with their ids and scores."""
    from rffactory.cli.builds import show_builds

    show_builds(recipe, data=data, as_json=as_json)


def ui(
    recipes: Annotated[
        Path | None, typer.Option(envvar="RFFACTORY_RECIPES", metavar="DIR", help="A folder of your own recipes.")
    ] = None,
    data: Data = USUAL_DATA,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port, on 127.0.0.1.")] = 3000,
) -> None:
    """Serve the Dagster UI on this machine, and run the schedules."""
    from rffactory.cli.ui import serve

    serve(recipes, data=data, port=port)


def list_parts(
    kind: Annotated[
        str | None,
        typer.Argument(metavar="KIND", help="A part such as fsk, a group such as signals, or a bundled recipe."),
    ] = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """List the bundled recipes and the parts, or show one of them."""
    from rffactory.cli.parts import show_parts

    show_parts(kind, as_json=as_json)


def schema(plugins: Plugins = None) -> None:
    """Print a JSON Schema of recipes, for an editor."""
    from rffactory.recipe.json_schema import schema_text

    print(schema_text(), end="")


def _settings(settings: list[str] | None, scale: str | None, only: list[str] | None) -> list[str]:
    """--scale and --only are the recipe's keys of those names."""
    keys = {"scale": scale, "only": f"[{', '.join(only)}]" if only else None}
    return [*(settings or []), *(f"--{key}={value}" for key, value in keys.items() if value is not None)]
