"""Saving a picture for the docs."""

import io
from pathlib import Path

from PIL import Image

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def save_picture(png: bytes, path: Path, *, colours: int = 128) -> None:
    """With a palette, so that it is small."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image = image.quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    palette, paper = image.getpalette(), 3 * image.getpixel((0, 0))
    palette[paper : paper + 3] = 255, 255, 255  # it was averaged with the palest shades
    image.putpalette(palette)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, optimize=True)
    print(f"{path}: {path.stat().st_size / 1e3:.0f} kB")
