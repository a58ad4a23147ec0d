"""`rffactory init`."""

import re
import shlex
import shutil
import unicodedata
from pathlib import Path
from typing import cast, get_args

from rffactory.cli.output import print_json
from rffactory.core.errors import InputError, no_such
from rffactory.recipe.json_schema import BUNDLED_SCHEMA
from rffactory.recipe.starter import starter
from rffactory.recordings.labels import Origin
from rffactory.recordings.recording import Stated


def write_recipe(
    given: Path, stated: Stated, origin: str | None, output: Path | None, *, plugins: list[str], as_json: bool
) -> None:
    if not given.exists():
        raise InputError(f"{given}: there is no such folder. Give the one that holds your captures.")
    if origin not in (None, *get_args(Origin)):
        raise InputError(f"--from: {no_such('source of labels', origin, get_args(Origin))}")
    title = output.stem if output else (given if given.is_dir() else given.parent).resolve().name
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    name = re.sub(r"[^\w-]+", "_", plain).strip("_-")[:64] or "captures"
    output = output.expanduser() if output else Path(f"{name}.yaml")
    if output.exists():
        raise InputError(f"{output} is there already. Delete it, or name another file with --output.")
    output.parent.mkdir(parents=True, exist_ok=True)
    text = f"# yaml-language-server: $schema={BUNDLED_SCHEMA.name}\n"
    text += starter(
        given, stated, cast(Origin | None, origin), name=name, beside=output.parent.absolute(), plugins=plugins
    )
    with output.open("x", encoding="utf-8") as file:
        file.write(text)
    # A copy, since a path into this installation would hold on no other machine.
    if not (schema := output.with_name(BUNDLED_SCHEMA.name)).exists():
        shutil.copyfile(BUNDLED_SCHEMA, schema)
    if as_json:
        print_json({"recipe": str(output), "name": name, "text": text})
    else:
        print(f"{text}\nWrote {output}. Editors can check it against {schema}.")
        recipe = shlex.quote(str(output))
        print(f"Next: `rffactory plan {recipe}` estimates its time and disk, and `rffactory run {recipe}` builds it.")
