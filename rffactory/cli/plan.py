"""`rffactory plan`."""

from pathlib import Path
from typing import Any

from rffactory.build.plan import plan
from rffactory.cli.output import print_json, print_table
from rffactory.core.units import show
from rffactory.recipe.load import load_recipe
from rffactory.resources.accelerator import Accelerator


def show_plan(name: str, settings: list[str], *, data: Path, as_json: bool) -> None:
    recipe = load_recipe(name, settings)
    found, window = plan(recipe, data, Accelerator(device="").torch_device()), recipe.design.window
    if as_json:
        return print_json(found)
    files = f", from {found['recordings']:,} recordings" if found["recordings"] else ""
    print(
        f"{recipe.name}: {found['examples']:,} examples of {window.length:,} samples "
        f"({show(window.duration, 's')} at {show(window.sample_rate, 'S/s')}){files}\n"
    )
    counts = [*found["classes"].items(), ("all", found["splits"])]
    print_table(["Class", *found["splits"]], ([label, *(f"{n:,}" for n in own.values())] for label, own in counts))
    print()
    print_table(["Stage", "Each example", "Disk", "Time"], (_row(key, stage) for key, stage in found["stages"].items()))
    verdict = "" if found["bytes"] <= found["free_bytes"] else " That does not fit: see `keep: false`."
    free = _rough(found["free_bytes"])
    print(f"\nIt needs about {_rough(found['bytes'])}, and the disk that holds {data}/ has {free} free.{verdict}")
    for note in recipe.notes:
        print(note)
    if recipe.models:
        device = "this CPU" if found["device"] == "cpu" else found["device"]
        print(f"Training and testing will take roughly {_duration(found['training_seconds'])} on {device}.")
    if recipe.sweeps:
        print(f"Its tables, each of which --only builds alone: {', '.join(recipe.sweeps)}.")


def _row(key: str, stage: dict[str, Any]) -> list[str]:
    disk = _rough(stage["bytes"]) if stage["bytes"] else "" if stage["keep"] else "not kept"
    return [
        key,
        " x ".join(map(str, stage["shape"] or ())),
        disk,
        _duration(stage["seconds"]) if stage["seconds"] else "",
    ]


def _rough(n_bytes: int) -> str:
    return show(float(f"{n_bytes:.2g}"), "B")


def _duration(seconds: float) -> str:
    for size, unit in ((86_400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"
