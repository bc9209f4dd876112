"""The matcher with any parameters, through the module that module.cpp builds."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Mapping, NamedTuple

import numpy as np
from hazards import Pixels


class Refused(Exception):
    """Something that was asked for cannot be done. The text says why."""


class Parameter(NamedTuple):
    value: int
    least: int
    most: int


def words(settings: Mapping[str, object]) -> bytes:
    return " ".join(f"{name}={value}" for name, value in settings.items()).encode()


def address(pixels: Pixels) -> ctypes.c_void_p:
    return ctypes.c_void_p(pixels.ctypes.data)


def load_module(build: Path) -> ctypes.CDLL:
    path = build.resolve() / "libcstereo_tuning.so"
    if not path.exists():
        raise Refused(f"{path} is missing; run: cmake --build {build} --target cstereo_tuning")
    module = ctypes.CDLL(str(path))
    module.tuning_match.restype = module.tuning_parameters.restype = ctypes.c_char_p
    return module


def check(error: bytes | None) -> None:
    if error is not None:
        raise Refused(error.decode())


@dataclass(frozen=True)
class Matcher:
    module: ctypes.CDLL
    options: Mapping[str, str] = field(default_factory=dict)  # As in a settings file.
    changes: Mapping[str, Any] = field(default_factory=dict)  # To the preset's parameters.

    def changed(self, changes: Mapping[str, Any]) -> Matcher:
        return replace(self, changes={**self.changes, **changes})

    def with_preset(self, preset: str) -> Matcher:
        return replace(self, options={**self.options, "preset": preset})

    def parameters(self) -> dict[str, Parameter]:
        """Raises Refused if they break a limit."""
        found = {}

        def report(name: bytes, value: int, least: int, most: int) -> None:
            found[name.decode()] = Parameter(value, least, most)

        callback = ctypes.CFUNCTYPE(None, ctypes.c_char_p, *[ctypes.c_int] * 3)(report)
        check(self.module.tuning_parameters(words(self.options), words(self.changes), callback))
        return found

    def __call__(self, left: Pixels, right: Pixels, disparities: int) -> tuple[Pixels, Pixels]:
        """The map, as scores.py takes it, and the confidence. Other threads run meanwhile."""
        if left.ndim != 2 or (left.shape, left.dtype) != (right.shape, right.dtype):
            raise Refused("a pair must be two grey images of one size and depth")
        left, right = np.ascontiguousarray(left), np.ascontiguousarray(right)
        height, width = left.shape
        found, confidence = np.empty(left.shape, np.int16), np.empty(left.shape, np.uint8)
        options = words({"threads": 1, "disparities": disparities, **self.options})
        images = map(address, (left, right, found, confidence))
        size = width, height, left.itemsize
        check(self.module.tuning_match(options, words(self.changes), *size, *images))
        # As in a PNG file, a disparity of 0 becomes the least value that is not a hole.
        return found.clip(0, 4095).view(np.uint16) * np.uint16(16) + (found == 0), confidence

    def palette(self) -> Pixels:
        """256 RGB colours, from far to near."""
        colours = np.empty((256, 3), np.uint8)
        self.module.tuning_palette(address(colours), len(colours))
        return colours[:, ::-1]
