"""The way to cstereo._io, which needs the system's libraries and is loaded when it is first used."""

import importlib
import os
from pathlib import Path
from typing import Any, Union

from ._errors import Error

FileName = Union[str, "os.PathLike[str]"]


def encoded(path: FileName) -> bytes:
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise TypeError(f"a path is of type {type(path).__name__}, but must be a str or a Path")
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError("a path holds a null character")
    return name


def libraries(user: str) -> Any:
    """The module, or an Error that tells how to get it. `user` is what needs it."""
    try:
        return importlib.import_module("._io", __package__)
    except ModuleNotFoundError:
        note = Path(__file__).with_name("missing-packages.txt")
        missing = note.read_text() if note.exists() else ""
        cause = (
            f"was built without {missing}: install that" if missing else "has none: install them"
        )
        raise Error(
            f"{user} needs the system's libraries, but this cstereo {cause}, then install cstereo "
            "again, with CMAKE_ARGS=-DCSTEREO_CORE_ONLY=OFF and pip's --no-cache-dir"
        ) from None
    except ImportError as error:
        raise Error(
            f"{user} needs a library that cstereo was built with, but {error}: install its "
            "package, or build cstereo again on this machine"
        ) from None


def has_libraries() -> bool:
    try:
        libraries("")
    except Error:
        return False
    return True
