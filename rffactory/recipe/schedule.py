"""Parsing what makes a recipe build again: its schedule, its sensor and its generation."""

import os
import re
from datetime import UTC, datetime
from typing import Any
from zoneinfo import available_timezones

from pydantic import TypeAdapter

from rffactory.core.errors import SettingError
from rffactory.core.settings import blaming, validate
from rffactory.core.units import Duration
from rffactory.recipe.keys import RebuildKeys, ScheduleKeys, read_keys
from rffactory.recipe.schema import Schedule

SETTLE_S = 30.0
_FIELDS = {"minute": (0, 59), "hour": (0, 23), "day": (1, 31), "month": (1, 12), "weekday": (0, 7)}
_WORDS = {"month": "jan feb mar apr may jun jul aug sep oct nov dec", "weekday": "sun mon tue wed thu fri sat"}
_TERM = re.compile(r"(?:\*|(\w+)(?:-(\w+))?)(?:/[1-9]\d*)?")


def with_generation(text: dict[str, Any]) -> dict[str, Any]:
    """`text` with the `generation` that it is built for written into it, so that the build records it."""
    keys = read_keys(RebuildKeys, text)
    if not (keys.reseed or (keys.schedule is not None and _schedule_keys(keys.schedule).reseed)):
        if "generation" in text:
            raise SettingError(("generation",), "is for a recipe with `reseed: true`. Add that, or take this out.")
        return text
    usual = os.environ.get("RFFACTORY_GENERATION") or datetime.now(UTC).date().isoformat()
    return text | {"generation": keys.generation or usual}


def parse_watch(text: dict[str, Any]) -> float | None:
    watch = text.get("watch", "schedule" in text)
    if isinstance(watch, bool):
        return SETTLE_S if watch else None
    with blaming(("watch",)):
        return TypeAdapter(Duration).validate_python(watch)


def _schedule_keys(data: object) -> ScheduleKeys:
    return validate(ScheduleKeys, {"cron": data} if isinstance(data, str) else data, ("schedule",))


def parse_schedule(data: object) -> Schedule:
    given = _schedule_keys(data)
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
    match = _TERM.fullmatch(term)
    return match is not None and all(
        low <= int(end) <= high if end.isdecimal() else end in _WORDS.get(name, "").split()
        for end in filter(None, match.groups())
    )
