"""Parsing a recipe's schedule."""

import re
from zoneinfo import available_timezones

from rffactory.core.errors import SettingError
from rffactory.core.settings import Settings, validate
from rffactory.recipe.schema import Schedule

_FIELDS = {"minute": (0, 59), "hour": (0, 23), "day": (1, 31), "month": (1, 12), "weekday": (0, 7)}
_WORDS = {"month": "jan feb mar apr may jun jul aug sep oct nov dec", "weekday": "sun mon tue wed thu fri sat"}
_TERM = re.compile(r"(?:\*|(\w+)(?:-(\w+))?)(?:/[1-9]\d*)?")


class _Given(Settings):
    cron: str
    timezone: str = "UTC"


def parse_schedule(data: object) -> Schedule:
    given = validate(_Given, {"cron": data} if isinstance(data, str) else data, ("schedule",))
    fields = given.cron.lower().split()
    if fields not in (["@hourly"], ["@daily"], ["@weekly"], ["@monthly"]):
        if len(fields) != len(_FIELDS):
            raise SettingError(("schedule", "cron"), f'needs five fields ({", ".join(_FIELDS)}), as in "0 2 * * *".')
        for name, field in zip(_FIELDS, fields, strict=True):
            if not all(_is_term(term, name) for term in field.split(",")):
                low, high = _FIELDS[name]
                raise SettingError(("schedule", "cron"), f"{field!r} is not a {name}. Use {low} to {high}, or *.")
    if given.timezone != "UTC" and given.timezone not in available_timezones():
        raise SettingError(("schedule", "timezone"), f"{given.timezone!r} is no time zone. Use one like Europe/Zurich.")
    return Schedule(" ".join(fields), given.timezone)


def _is_term(term: str, name: str) -> bool:
    low, high = _FIELDS[name]
    return bool(match := _TERM.fullmatch(term)) and all(
        low <= int(end) <= high if end.isdecimal() else end in _WORDS.get(name, "").split()
        for end in filter(None, match.groups() if match else ())
    )
