"""What every way in is given, and how its cost is measured."""

from __future__ import annotations

import importlib
import json
import math
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from footage import Footage

ROOT = Path(__file__).resolve().parents[2]


class Absent(Exception):
    """The way cannot be timed here. The table has this text in its place."""


class Failed(Exception):
    """The way is here, but did not work."""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float  # Of all threads.
    pairs: int = 1

    def beyond(self, shorter: Cost) -> Cost:
        """What a longer run adds, in which start-up and warm-up have no part."""
        return Cost(
            self.wall_s - shorter.wall_s, self.cpu_s - shorter.cpu_s, self.pairs - shorter.pairs
        )


@dataclass
class Trial:
    footage: Footage
    build: Path
    settings: dict[str, Any]
    pairs: int  # In a folder or a bag.
    seconds: float  # Of a stream.
    scratch: Path  # For one way's outputs.
    matcher_s: float = 0  # The matcher's own time.

    @property
    def period_s(self) -> float:
        """Of the cameras, which read files, and would fall behind their clock on a large GPU."""
        return max(self.matcher_s, 0.001)

    @property
    def log(self) -> Path:
        return self.scratch / "printed.txt"

    def built(self, name: str) -> Path:
        if not (self.build / name).exists():
            raise Absent("not built")
        return self.build / name

    def config(self) -> Path:
        path = self.scratch / "settings.json"
        path.write_text(json.dumps(self.settings))
        return path

    def stream(self, run: Callable[[int], Cost]) -> Cost:
        """The steady cost of `run`, which is told how many pairs to play."""
        pairs = math.ceil(self.seconds / self.period_s)
        warm_up = pairs // 4 + 2
        shorter = run(warm_up)
        return run(warm_up + pairs).beyond(shorter)


class Way(NamedTuple):
    key: str  # For --rows.
    title: str
    time: Callable[[Trial], Cost]
    of_pairs: bool = True  # If not, its cost is that of a whole run, and is no matcher's multiple.


def module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Absent(f"no {name}") from None


def python_path(*more: Path) -> str:
    """For another Python, to find the package that this one has."""
    package = Path(module("cstereo").__file__).parents[1]
    return os.pathsep.join(filter(None, [*map(str, [package, *more]), os.getenv("PYTHONPATH")]))


def python_with(name: str, *others: Path) -> Path:
    """The first Python that has this module."""
    probe = f"import importlib.util as u; exit(not u.find_spec('{name}'))"
    for python in Path(sys.executable), *others:
        if python.exists() and subprocess.run([python, "-c", probe]).returncode == 0:
            return python
    raise Absent(f"no {name}")


def time_calls(step: Callable[[int], object], seconds: float) -> Cost:
    """Of calls in this process, each with the number of its pair, after a warm-up."""
    number = 0
    for span_s in seconds / 4, seconds:
        first, wall_s, cpu_s = number, time.perf_counter(), time.process_time()
        while number < first + 2 or time.perf_counter() < wall_s + span_s:
            step(number)
            number += 1
    return Cost(time.perf_counter() - wall_s, time.process_time() - cpu_s, number - first)


def time_command(
    trial: Trial,
    *words: object,
    pairs: int = 1,
    meanwhile: Callable[[subprocess.Popen[bytes]], None] | None = None,
    **environment: str,
) -> Cost:
    """Runs it in the scratch folder, and leaves all that it prints in the log."""

    def cpu_s() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    line, log = list(map(str, words)), trial.log
    began_s, cpu_before_s = time.perf_counter(), cpu_s()
    with log.open("w") as file:
        process = subprocess.Popen(
            line, stdout=file, stderr=file, cwd=trial.scratch, env={**os.environ, **environment}
        )
    try:
        if meanwhile:
            meanwhile(process)
        if process.wait() != 0:
            raise Failed(f"{' '.join(line):.500}\n{log.read_text()[-2000:]}")
    finally:
        process.kill()
    return Cost(time.perf_counter() - began_s, cpu_s() - cpu_before_s, pairs)
