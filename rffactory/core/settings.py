"""The base of every parameter model, and its errors in plain words."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from rffactory.core.errors import Key, SettingError, no_such


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


S = TypeVar("S", bound=Settings)
_SET_VALUES, _SET_GIVEN, _SET_EXTRA, _SET_PRIVATE = (
    vars(BaseModel)[slot].__set__
    for slot in ("__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__")
)


def as_mapping(data: object, key: Key) -> dict[str, Any]:
    """`data` as settings. Their names are taken in any letter case, with `-` or a space for `_`."""
    if not isinstance(data, Mapping):
        raise SettingError(
            key, f"expected `name: value` pairs, but got {data!r}. Check the colons and the indentation."
        )
    folded: dict[str, Any] = {}
    for name, value in data.items():
        if fold(name) in folded:
            raise SettingError((*key, name), "is given twice. Keep one.")
        folded[fold(name)] = value
    return folded


def fold(name: object) -> str:
    return str(name).strip().lower().replace("-", "_").replace(" ", "_")


def refuse_unknown(data: Iterable[str], valid: Iterable[str], key: Key) -> None:
    names = list(valid)
    for name in data:
        if name not in names:
            raise SettingError((*key, name), no_such("setting", name, names))


@contextmanager
def blaming(key: Key) -> Iterator[None]:
    """Turn a `ValueError` into a `SettingError` at or below `key`."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "missing":
            cause = "is required. Add it."
        elif first["type"] == "value_error":
            cause = f"{str(first['ctx']['error']).rstrip('.')}."
        else:
            cause = f"{first['msg'].replace('Input should', 'must')}, but is {first['input']!r}."
        raise SettingError((*key, *first["loc"][:1]), cause) from None
    except SettingError:
        raise
    except ValueError as error:
        raise SettingError(key, f"{str(error).rstrip('.')}.") from None


def validate(model: type[S], data: object, key: Key = (), *, beside: Iterable[str] = ()) -> S:
    """Check `data` against `model`. The names in `beside` may stand in it too, and are the caller's to read."""
    given = as_mapping(data, key)
    names = [field.alias or name for name, field in model.model_fields.items()]
    refuse_unknown(given, [*names, *beside], key)
    with blaming(key):
        return model.model_validate({name: value for name, value in given.items() if name in names})


def unchecked(model: type[Settings], values: dict[str, Any]) -> Any:
    """As `model_construct`, which takes longer than making or impairing a short example does."""
    if model.__pydantic_post_init__:  # a plugin's, with private attributes
        return model.model_construct(**values)
    params = object.__new__(model)
    _SET_VALUES(params, _defaults(model) | values)
    _SET_GIVEN(params, set(values))
    _SET_EXTRA(params, None)
    _SET_PRIVATE(params, None)
    return params


@cache
def _defaults(model: type[Settings]) -> dict[str, Any]:
    return vars(model.model_construct())
