import re

import pytest

from rffactory.recipe.load import load_recipe
from support import CHECKOUT, cli, write

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def blocks(language):
    return [block for page in PAGES for block in re.findall(f"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.mark.parametrize("text", [block for block in blocks("yaml") if "\nclasses:\n" in block])
def test_each_whole_recipe_in_the_docs_loads(text, tmp_path):
    assert load_recipe(write(tmp_path, text)).models


def test_the_python_in_the_docs_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("run", "demo", "--scale", 0.02, "--set", "models.best.epochs=100").exit_code == 0
    [code] = [block for block in blocks("python") if "open_dataset" in block]
    exec(code, names := {})
    assert len(names["rec"]) == 4096


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([\w/.]+\.md)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
