"""Settings as Python's values, and as the texts that the library's table of options reads."""

import json
import numbers
from collections import namedtuple
from typing import TYPE_CHECKING, Any, Dict, NamedTuple, Tuple

import numpy as np

from . import _core
from ._errors import OptionError


class OptionRow(NamedTuple):
    """One setting, to build controls from."""

    name: str  # The keyword, and the key in a settings file.
    flag: str  # On the command line.
    type: str  # "toggle", "integer", "real", "choice", "rectangle" or "file".
    help: str
    range: str  # In words.
    default: str  # As a settings file spells it.


def option_table() -> Tuple[OptionRow, ...]:
    return tuple(OptionRow(*row) for row in _core.describe_options())


def is_integer(value: Any) -> bool:
    return isinstance(value, numbers.Integral) and -(2**31) <= int(value) < 2**31


def text_of(name: str, value: Any) -> str:
    """Raises OptionError for a value of the wrong type. The ranges are the library's to check."""
    kind, word, _ = _core.describe_option(name)
    if value is None and word in ("preset", "all"):
        return word
    if word and isinstance(value, str) and value == word:
        return word
    if value is None and kind == "file":
        return ""
    if kind == "toggle":
        if value in (True, False):
            return str(bool(value))
        allowed = "True or False"
    elif kind == "integer":
        if is_integer(value):
            return str(int(value))
        allowed = "a 32-bit integer"
    elif kind == "rectangle":
        if np.shape(np.array(value, object)) == (4,) and all(map(is_integer, value)):
            return str([int(side) for side in value])
        allowed = "None or the integers (x, y, width, height)"
    else:
        return str(value)
    raise OptionError(f"{name} is {value!r}, but must be {allowed}")


def value_of(name: str, text: str) -> Any:
    kind, word, _ = _core.describe_option(name)
    if kind == "choice" or (kind == "toggle" and text == word):
        return text
    if kind == "file":
        return text or None
    if text == word:
        return 0 if word == "auto" else None
    return tuple(json.loads(text)) if kind == "rectangle" else json.loads(text)


def values_of(texts: Dict[str, str]) -> Dict[str, Any]:
    return {name: value_of(name, text) for name, text in texts.items()}


def make_options() -> Any:
    """A named tuple with a field for each row of the table."""
    rows = option_table()
    made: Any = namedtuple("Options", [row.name for row in rows])  # type: ignore[misc]
    made.__doc__ = """The settings of a Matcher or a Pipeline, to be given by name.

    None stands for a settings file's `preset` and `all`, and 0 for a number's `auto`.
    """
    made._field_defaults = {row.name: value_of(row.name, row.default) for row in rows}
    made.__new__.__defaults__ = tuple(made._field_defaults.values())
    for row in rows:
        getattr(made, row.name).__doc__ = f"{row.help}: {row.range} ({row.default or 'none'})"
    return made


if TYPE_CHECKING:
    from ._option_types import Options as Options
else:
    Options = make_options()


def texts_of(options: Options, settings: Dict[str, Any]) -> Dict[str, str]:
    """`settings` override `options`."""
    if not isinstance(options, Options):
        raise TypeError(f"options is of type {type(options).__name__}, but must be cstereo.Options")
    return {name: text_of(name, value) for name, value in {**options._asdict(), **settings}.items()}
