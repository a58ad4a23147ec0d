import json

from rffactory.core.registry import REGISTRIES
from rffactory.recipe.load import load_recipe
from support import cli, write


def test_list_describes_every_part_and_setting():
    listed = json.loads(cli("list", "--json").stdout)
    for registry in REGISTRIES:
        assert tuple(listed[f"{registry.noun}s"]) == registry.kinds()
    parts = [part for group in listed.values() for part in group.values()]
    assert all(part["summary"] and all(one["description"] for one in part["settings"].values()) for part in parts)
    assert "order  (integer, 2 to 256; default 2)" in cli("list", "fsk").stdout


def test_list_prints_a_bundled_recipe_that_can_be_saved_and_changed(tmp_path):
    assert load_recipe(write(tmp_path, cli("list", "demo").stdout)).design == load_recipe("demo").design
