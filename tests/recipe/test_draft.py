import pytest

from rffactory.core.errors import InputError
from rffactory.recipe.load import load_recipe
from support import write

PARENT = """\
name: base
sample_rate: 250 kHz
length: 1024
classes:
  pager: {simulate: fsk, symbol_rate: 1200, deviation: 4.5 kHz}
  off: {recordings: captures}
models: {cnn: {epochs: 3}}
"""


def test_extends_merges_entries_keeps_paths_and_drops_the_name(tmp_path):
    write(tmp_path / "a", PARENT, "base.yaml")
    child = "extends: ../a/base.yaml\nclasses: {pager: null, new: {simulate: tone}}\nmodels: {cnn: {width: 4}}"
    recipe = load_recipe(write(tmp_path / "b", child, "child.yaml"))
    assert (recipe.name, list(recipe.design.classes)) == ("child", ["off", "new"])
    assert recipe.design.recorded()[0][1].patterns == ("../a/captures",)
    assert (recipe.models["cnn"].params.epochs, recipe.models["cnn"].params.width) == (3, 4)


def test_a_mistake_in_a_parent_names_the_parent(tmp_path):
    write(tmp_path, PARENT.replace("1200", "fast"), "base.yaml")
    with pytest.raises(InputError, match=r"base.yaml:5: classes.pager.symbol_rate"):
        load_recipe(write(tmp_path, "extends: base"))
