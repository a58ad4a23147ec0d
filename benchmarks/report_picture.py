"""Photograph a built report for the README: its first screen, beside two of its examples. Needs `chromium` on PATH."""

import argparse
import shutil
from pathlib import Path

from pictures import IMAGES, save_picture
from playwright.sync_api import sync_playwright

WIDTH = 1380
STYLE = """
body { max-width: none; } .cards > .next { flex-basis: 14.5rem; } .cards samp { display: block; }
.cards + .tiles { grid-template-columns: auto auto 400px; } figure { margin: .2rem 0; }
"""
BRING_EXAMPLES = """examples => {
    const column = document.querySelector(".cards + .tiles").appendChild(document.createElement("div"));
    column.append(...examples.slice(1, 3));
}"""


def first_screen(report: Path) -> bytes:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": WIDTH, "height": 2000})
        page.goto(report.absolute().as_uri())
        page.add_style_tag(content=STYLE)
        page.eval_on_selector_all("figure:has(img[alt^=Spectrograms])", BRING_EXAMPLES)
        return page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": page.locator("nav").bounding_box()["y"]})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, nargs="?", default="data/demo/report/index.html")
    save_picture(first_screen(parser.parse_args().report), IMAGES / "report.png", colours=256)
