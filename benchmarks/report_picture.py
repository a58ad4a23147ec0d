"""Photograph the first screen of a built report, for the README. Needs `chromium` on PATH."""

import argparse
import shutil
from pathlib import Path

from pictures import IMAGES, save_picture
from playwright.sync_api import sync_playwright

WIDTH = 1040


def first_screen(report: Path) -> bytes:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": WIDTH, "height": 2000})
        page.goto(report.absolute().as_uri())
        return page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": page.locator("nav").bounding_box()["y"]})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, nargs="?", default="data/demo/report/index.html")
    save_picture(first_screen(parser.parse_args().report), IMAGES / "report.png", colours=256)
