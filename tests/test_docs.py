"""What the manual shows is tried: its recipes, commands, Python and links.

Each page is followed from top to bottom, in a folder that has what the manual takes for granted: a built `demo`, and
captures of a `garage`. A block whose first line is a comment with a file's name is saved as that file.
"""

import json
import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import h5py
import numpy as np
import onnxruntime
import pytest
import torch
import typer
from jsonschema import Draft7Validator
from markdown_it import MarkdownIt

import rffactory as rf
from rffactory.cli.app import app
from rffactory.core import plugins
from rffactory.core.registry import REGISTRIES
from rffactory.recipe.json_schema import BUNDLED_SCHEMA, schema_text
from rffactory.recipe.load import load_recipe
from rffactory.recipe.yaml_text import parse_yaml
from support import CHECKOUT, cli, noise, pulses, through_receiver, write

COMMANDS = typer.main.get_command(app)
TINY = ["--set", "examples_per_class=10", "--workers", "1"]
# What a part of a recipe is added to.
BASE = """
sample_rate: 250 kHz
length: 4096
classes: {doorbell: {simulate: tone}, nothing: {background: true}}
features: {spec: {}}
models: {pretrained: convnext_v2_mae, best: {kind: convnext_v2, start: pretrained}, another: compact_cnn}
"""


class Page(NamedTuple):
    path: Path
    blocks: list[tuple[str, str]]
    """The language and text of each fenced block."""
    inline_code: list[str]
    links: list[str]
    anchors: set[str]

    def command_lines(self):
        """Each as a list of words, with whether it stands whole in a block, and is not just named in a sentence."""
        lines = [(line, False) for line in self.inline_code]
        lines += [(line, True) for kind, text in self.blocks if kind != "python" for line in text.splitlines()]
        return [(words, whole) for line, whole in lines for words in commands_in(line)]


def commands_in(line):
    found = re.findall(r"(?:^|[|&:] |\.venv/bin/)\s*((?:rffactory|make|python benchmarks/\S+)(?: [^|&>;]*|$))", line)
    return [shlex.split(command, comments=True) for command in found]


def read_page(path):
    tokens = MarkdownIt("commonmark").enable("table").parse(path.read_text("utf-8"))
    inline = [child for token in tokens for child in token.children or ()]
    headings = (tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open")
    return Page(
        path,
        [(token.info, token.content.replace("\\\n", "")) for token in tokens if token.type == "fence"],
        [child.content for child in inline if child.type == "code_inline"],
        [unquote(target) for child in inline if (target := child.attrs.get("href") or child.attrs.get("src"))],
        {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings},
    )


PAGES = {path: read_page(path) for path in sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")])}
each_page = pytest.mark.parametrize("shown", PAGES.values(), ids=lambda page: page.path.name)


@each_page
def test_links_and_anchors_lead_somewhere(shown):
    for link in (link for link in shown.links if "://" not in link):
        name, _, anchor = link.partition("#")
        target = (shown.path.parent / name).resolve() if name else shown.path
        assert target.exists(), link
        assert not anchor or anchor in PAGES[target].anchors, link


@each_page
def test_the_scripts_and_make_targets_exist(shown):
    for script in re.findall(r"\bbenchmarks/[\w/]+\.(?:py|yaml)", shown.path.read_text("utf-8")):
        assert (CHECKOUT / script).exists(), script
    targets = re.findall(r"^([\w-]+):(?!=)", (CHECKOUT / "Makefile").read_text(), re.MULTILINE)
    for (program, *words), _ in shown.command_lines():
        assert program != "make" or {word for word in words if "=" not in word} <= set(targets), words


@each_page
def test_command_lines_parse(shown):
    for (program, *words), whole in shown.command_lines():
        if program == "rffactory" and words:
            command = COMMANDS if words[0].startswith("-") else COMMANDS.commands[words.pop(0)]
            # The parser alone, since the options' callbacks would load plugins.
            given, surplus, _ = command.make_parser(typer.Context(command, **app.info.context_settings)).parse_args(
                words
            )
            assert not surplus, words
            assert not whole or all(given.get(one.name) for one in command.params if one.required), words


@pytest.fixture(scope="module")
def granted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("granted")
    quick = ["--scale", 0.02, "--set", "models.best.epochs=100", "--workers", 1]
    assert cli("run", "demo", "--data", folder / "data", *quick).exit_code == 0
    (folder / "data/garage").symlink_to("demo")
    rows = ["file,label,sample_rate,distance,angle,site,day"]
    for name, width, label in (
        ("doorbell", 100, "beacon"),
        ("thermometer", 400, "remote"),
        ("background", 0, "nothing"),
    ):
        (folder / "garage" / name).mkdir(parents=True)
        for number in range(1, 4):
            train = 0.5 * pulses(2**17, width=width, period=900, count=9, start=9000 * number, frequency=100 * width)
            iq = through_receiver(train, number + width).view(np.float32)
            (iq * 127 + 128).astype(np.uint8).tofile(folder / (file := f"garage/{name}/g00{number}_433.92M_250k.cu8"))
        rows.append(f"{file},{label},250k,10,0,roof,1")
    write(folder, "\n".join(rows), "labels.csv")
    shutil.copytree(folder / "garage", folder / "captures")
    for name in ("new.cu8", "g001_433.92M_250k.cu8"):
        shutil.copy(folder / "garage/doorbell/g001_433.92M_250k.cu8", folder / name)
    return folder


@pytest.fixture
def reader(granted, tmp_path, monkeypatch):
    shutil.copytree(granted, tmp_path, symlinks=True, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    yield Reader()
    plugins.loaded.clear()
    for registry in REGISTRIES:
        registry.added.clear()


class Reader:
    """Does what a page shows, in the current folder."""

    def __init__(self):
        self.names = {"rf": rf, "np": np, "json": json, "h5py": h5py, "onnxruntime": onnxruntime}
        self.names["ds"] = rf.open_dataset("data/demo")

    def follow(self, kind, text):
        saved = re.match(r"# ([\w/.]+\.\w+)$", text, re.MULTILINE)
        if saved:
            write(Path(saved[1]).parent, text, Path(saved[1]).name)
        if kind == "yaml" and not re.search(r"^jobs:", text, re.MULTILINE):
            self.load(text)
        elif kind == "python":
            self.execute(text, saved and saved[1])
        elif kind == "sh":
            for program, *words in (words for line in text.splitlines() for words in commands_in(line)):
                if program == "rffactory":
                    self.run(*words)

    def execute(self, text, file):
        code = compile(text, file or "<manual>", "exec")
        if file and "rf.register" in text:
            rf.load_plugin(file)
        elif "gr" not in code.co_names:  # GNU Radio
            exec(code, self.names)

    def load(self, text):
        data = parse_yaml(text, "manual")[0]
        if "extends" in data and data["extends"].endswith(".yaml") and not Path(data["extends"]).exists():
            write(Path(), BASE, data["extends"])
        if "labels" in data:
            stand_in_for_a_set(
                Path(data["labels"] if isinstance(data["labels"], str) else data["labels"]["recordings"])
            )
        if not ({"extends", "length"} & data.keys() or isinstance(data.get("labels"), str)):
            text += f"extends: {write(Path(), BASE, 'base.yaml')}\n"
            text += "classes: null" if "labels" in data and "classes" not in data else ""
        load_recipe(write(Path(), text, "shown.yaml"))
        Draft7Validator(json.loads(schema_text() if "plugins" in data else BUNDLED_SCHEMA.read_bytes())).validate(data)

    def run(self, name, *words):
        """Servers are not started. Nor is a bundled recipe built or timed, but it is loaded as the options ask."""
        if name in ("live", "ui") or "--scheduler" in words:
            return
        if name in ("run", "plan") and not Path(words[0]).is_file():
            options = pairwise(words)
            keys = {"--set": "", "--only": "only=", "--scale": "scale="}
            load_recipe(words[0], [keys[option] + value for option, value in options if option in keys])
            return
        small = [*TINY, "--until", "mixed", "--data", "built"] if name == "run" else []
        done = cli(name, *words, *small)
        assert done.exit_code == 0, f"{name} {' '.join(words)}: {done.stderr}"


def stand_in_for_a_set(path):
    """The published sets are too large to have here: RadioML's file, and the drone paper's folder."""
    rows, classes = noise(200 * 1024).view(np.float32).reshape(200, 1024, 2), np.arange(200) % 2
    if path.exists():
        return
    if path.suffix:
        with h5py.File(path, "w") as file:
            file["X"], file["Y"], file["Z"] = rows, np.eye(2, dtype=int)[classes], np.zeros((200, 1))
    else:
        path.mkdir()
        saved = {"x_iq": rows.transpose(0, 2, 1).copy(), "y": classes, "snr": 0 * classes}
        torch.save({name: torch.tensor(values) for name, values in saved.items()}, path / "dataset.pt")


@pytest.mark.parametrize("shown", [page for page in PAGES.values() if page.blocks], ids=lambda page: page.path.name)
def test_recipes_load_and_commands_and_python_run(shown, reader):
    for kind, text in shown.blocks:
        assert kind, f"Name the language of this block, so that it is tried:\n{text}"
        reader.follow(kind, text)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("yaml", "models: {best: {epoch: 3}}\n"),
        ("python", "ds.mixd[0]"),
        ("sh", "cat new.cu8 | rffactory inspect old.cu8"),
        ("sh", "rffactory run demo --only bets"),
    ],
)
def test_a_mistake_in_the_manual_would_show(reader, kind, text):
    with pytest.raises((AssertionError, AttributeError, rf.InputError), match=r"epoch|mixd|old.cu8|bets"):
        reader.follow(kind, text)
