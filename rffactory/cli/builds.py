"""`rffactory builds`."""

from pathlib import Path
from typing import Any

from rffactory.cli.output import print_json, print_table
from rffactory.core.documents import read_document
from rffactory.core.errors import InputError
from rffactory.dataset.layout import builds_in
from rffactory.recipe.draft import read_draft


def show_builds(name: str, *, data: Path, as_json: bool) -> None:
    if Path(name).is_file():
        name = str(read_draft(Path(name)).text.get("name", Path(name).stem))
    root = next((path for path in (data / name, Path(name).expanduser()) if (path / "current").exists()), None)
    if root is None:
        raise InputError(f"{data / name}: no finished build is here. Give a recipe's name, after `rffactory run`.")
    builds = [_described(root, build, record) for build, record in builds_in(root).items()]
    if as_json:
        return print_json(builds)
    rows = [
        [
            f"{one['build']}{' (current)' * one['current']}",
            one["published"][:16].replace("T", " "),
            one["generation"] or "",
            ", ".join(f"{model} {score:.3f}" for model, score in list(one["balanced_accuracy"].items())[:4]),
        ]
        for one in builds
    ]
    print_table(["Build", "Published (UTC)", "Generation", "Balanced accuracy"], rows)


def _described(root: Path, build: str, record: dict[str, Any]) -> dict[str, Any]:
    metrics = root / "builds" / build / "report" / "metrics.json"
    models = read_document(metrics)["models"] if metrics.exists() else {}
    return {
        "build": build,
        "current": build == (root / "current").readlink().name,
        "published": record["published"],
        "generation": record["recipe"].get("generation"),
        "balanced_accuracy": {name: scores["balanced_accuracy"] for name, scores in models.items()},
    }
