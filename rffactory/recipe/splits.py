"""Parsing `split` and `group_by`."""

from collections.abc import Mapping

from rffactory.core.errors import SettingError
from rffactory.core.settings import as_mapping, fold, validate
from rffactory.recipe.keys import USUAL_SPLIT, ExampleKeys, SplitKeys
from rffactory.recipe.schema import Grouping
from rffactory.recipe.sources import as_list


def parse_split(keys: ExampleKeys) -> tuple[dict[str, float], Grouping]:
    """Each split's share of the examples, and what decides a recording's split."""
    given = as_mapping(keys.split, ("split",))
    named = {split: _wanted(data, split) for split, data in given.items() if isinstance(data, Mapping)}
    shares = validate(SplitKeys, given | dict.fromkeys(named, 0), ("split",)).model_dump()
    if named:
        # A named split has its usual share of the examples, and the others divide the rest as they are given.
        if not any(shares.values()):
            shares = {split: USUAL_SPLIT[split] * (split not in named) for split in USUAL_SPLIT}
        rest = (1 - sum(USUAL_SPLIT[split] for split in named)) / (sum(shares.values()) or 1)
        shares = {split: USUAL_SPLIT[split] if split in named else share * rest for split, share in shares.items()}
    total = sum(shares.values())
    if not named and abs(total - 1) > 0.011 and abs(total - 100) > 1.1:
        raise SettingError(("split",), f"the shares add up to {total:g}. Make them add up to 1.")
    grouping = Grouping(tuple(fold(name) for name, _ in as_list(keys.group_by, ("group_by",))), named)
    return {name: round(share / total, 12) for name, share in shares.items() if share}, grouping


def _wanted(data: object, split: str) -> dict[str, tuple[str, ...]]:
    columns = as_mapping(data, ("split", split))
    wanted = {
        name: tuple(str(one) for one, _ in as_list(values, ("split", split, name))) for name, values in columns.items()
    }
    if not wanted or not all(wanted.values()):
        raise SettingError(("split", split), "give a share, or a column and its values, such as {day: 3}.")
    return wanted
