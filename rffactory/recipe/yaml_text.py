"""YAML 1.2 as plain data, with the line that each key stands on."""

import json
import re
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError

from rffactory.core.errors import InputError, Key
from rffactory.core.settings import fold

MAX_BYTES = 1_000_000
MAX_NODES = 100_000
MAX_DEPTH = 32
MAX_TEXT, MAX_DIGITS = 4000, 100
_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = {_TAG + name for name in ("str", "int", "float", "bool", "null", "map", "seq")}
# A folder may be called 433.90, and a label 007.
_ALWAYS_TEXT = {"name", "description", "extends", "generation", "recordings", "labels", "label"}
_ALWAYS_TEXT |= {"features", "view", "train_view", "test_views", "model", "teacher", "compare", "only"}


def parse_yaml(source: bytes | str, origin: str) -> tuple[Any, dict[Key, int]]:
    """The data, and a line for each key in folded case. Keys are always text."""
    if len(source) > MAX_BYTES:
        raise InputError(f"{origin}: over {MAX_BYTES:,} bytes, so this is no recipe.")
    characters = source.decode("latin-1") if isinstance(source, bytes) else source
    if characters.count(",") + characters.count("\n") > MAX_NODES:
        raise _too_large(origin)  # parsing would take a while to find as much
    yaml = YAML(typ="safe", pure=True)
    lines: dict[Key, int] = {}
    try:
        if (root := yaml.compose(source)) is None:
            return None, lines
        _walk(root, lines, origin)
        return yaml.constructor.construct_document(root), lines
    except MarkedYAMLError as error:
        pasted = isinstance(source, bytes) and "\N{NO-BREAK SPACE}".encode() in source
        hint = " The file also has no-break spaces, as pasted text does: retype them." if pasted else ""
        raise InputError(f"{origin}:{error.problem_mark.line + 1}: {_explain(error)}{hint}") from None
    except RecursionError:
        raise InputError(f"{origin}: nested too deeply to be a recipe.") from None
    except InputError:
        raise
    except Exception as error:  # ruamel raises every kind, for a bad escape, tag or version
        cause = str(error).partition("\n")[0][:150]
        raise InputError(f"{origin}: not valid YAML: {cause}. Save it as plain UTF-8 text.") from None


def flow(value: Any) -> str:
    """YAML on one line. Text is quoted unless it is plainly text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {flow(own)}" for name, own in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    plain = isinstance(value, str) and re.fullmatch(r"([^\W\d]|\.*/)[\w./-]*|[\d.]+ \w+", value)
    return value if plain and value.lower() not in ("true", "false", "null") else json.dumps(value, ensure_ascii=False)


def _too_large(origin: str) -> InputError:
    return InputError(
        f"{origin}: over {MAX_NODES:,} values or {MAX_BYTES:,} characters, once aliases are expanded. Make it smaller."
    )


def _explain(error: MarkedYAMLError) -> str:
    problem = str(error.problem)
    if "duplicate key" in problem:
        return f"{problem.split(' with value')[0].removeprefix('found ')}. Keep one."
    if "'\\t'" in problem:
        return "a tab is used to indent. Use spaces."
    if "alias" in f"{problem}{error.context}":
        return "YAML reads a leading * as an alias. Put the value in quotes."
    opened = f", {error.context} on line {error.context_mark.line + 1}" if error.context_mark else ""
    return f"not valid YAML: {problem}{opened}. Check the indentation, colons, quotes and brackets."


def _walk(root: Node, lines: dict[Key, int], origin: str) -> None:
    """Note each key's line, hold the limits, and tag as text what YAML would take for a date or a number."""
    pending: list[tuple[Node, Key]] = [(root, ())]
    values = characters = 0
    while pending:
        node, key = pending.pop()
        where = f"{origin}:{node.start_mark.line + 1}"
        values, characters = values + 1, characters + _length(node, where)
        if values > MAX_NODES or characters > MAX_BYTES:
            raise _too_large(origin)
        if len(key) > MAX_DEPTH:
            raise InputError(f"{where}: nested too deeply to be a recipe.")
        lines.setdefault(key, node.start_mark.line + 1)
        if isinstance(node, ScalarNode) and node.tag != _TAG + "null":
            setting = next((part for part in reversed(key) if isinstance(part, str)), None)
            if node.tag == _TAG + "timestamp" or setting in _ALWAYS_TEXT:
                node.tag = _TAG + "str"
        if node.tag not in _PLAIN_TAGS:
            raise InputError(f"{where}: the tag {node.tag} has no meaning in a recipe. Remove it, or quote the value.")
        if isinstance(node, SequenceNode):
            pending += [(item, (*key, index)) for index, item in enumerate(node.value)]
        elif isinstance(node, MappingNode):
            for name, value in node.value:
                if not isinstance(name, ScalarNode):
                    raise InputError(f"{where}: a name is missing before a `{{` or `[`.")
                characters += len(name.value)
                if name.tag != _TAG + "merge":
                    name.tag = _TAG + "str"
                lines[(*key, fold(name.value))] = name.start_mark.line + 1
                pending.append((value, (*key, fold(name.value))))


def _length(node: Node, where: str) -> int:
    length = len(node.value) if isinstance(node, ScalarNode) else 0
    if length > (most := MAX_DIGITS if node.tag == _TAG + "int" else MAX_TEXT):
        raise InputError(f"{where}: this value has {length:,} characters, over the limit of {most:,}. Shorten it.")
    return length
