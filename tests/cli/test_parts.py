import json

from rffactory.core.registry import REGISTRIES
from support import cli


def test_list_describes_every_part_and_setting():
    listed = json.loads(cli("list", "--json").stdout)
    for registry in REGISTRIES:
        assert tuple(listed[f"{registry.noun}s"]) == registry.kinds()
    parts = [part for group in listed.values() for part in group.values()]
    assert all(part["summary"] and all(one["description"] for one in part["settings"].values()) for part in parts)
    assert "order  (integer, 2 to 256; default 2)" in cli("list", "fsk").stdout
