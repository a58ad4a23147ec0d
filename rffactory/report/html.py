"""Filling in a template, and the ways in which the templates write values."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image
from ruamel.yaml import YAML

from rffactory.core.documents import write_document, write_whole
from rffactory.core.units import show
from rffactory.report.names import level_title, words


def write_page(template: str, folder: Path, metrics: dict[str, Any], **values: Any) -> None:
    """Write `index.html` and `metrics.json`. The template gets `metrics` and the `values`."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "commas": "{:,.0f}".format,
        "duration": _duration,
        "level_title": level_title,
        "percent": "{:.1%}".format,
        "png_url": lambda png: data_url(png, "png"),
        "png_width": lambda png: Image.open(io.BytesIO(png)).width,
        "score": "{:.3f}".format,
        "show": show,
        "words": words,
        "yaml": _yaml,
    }
    page = environment.get_template(template).render(metrics=metrics, **values)
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / "index.html", page.encode())
    write_document(folder / "metrics.json", metrics)


def data_url(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def _duration(seconds: float) -> str:
    """To three figures, and in minutes or hours if it is long."""
    if seconds < 600:
        return show(float(f"{seconds:.3g}"), "s")
    return f"{seconds / 60:.3g} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def _yaml(data: dict[str, Any]) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda data: True
    yaml.width = 110
    yaml.dump(data, text := io.StringIO())
    return text.getvalue()
