#!/usr/bin/env python3
"""Times every way into cstereo beside the matcher's own time, and prints a table in Markdown.

docs/performance.md has the method. It needs Python 3.10, NumPy, Pillow and the Python package, which
is the build's or else an installed one. Two rows need cv2 and rosbags: `scripts/fetch-tools timing`
puts all these libraries in .tools/timing.
"""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from commands import BAG, ELEMENT, LIVE, MATCH, SET_UP, WHOLE_RUNS
from footage import Footage, Grey, read_grey
from in_python import MATCHER, OPENCV, PYTHON
from ros_nodes import ROS
from trial import ROOT, Absent, Cost, Failed, Trial, Way, module

USUAL = [*MATCH, OPENCV, BAG, *LIVE, *PYTHON, *ELEMENT, *ROS, *WHOLE_RUNS]
FAILED = "failed"


def setting(word: str) -> tuple[str, Any]:
    name, text = word.split("=", 1)
    try:
        return name, json.loads(text)
    except ValueError:
        return name, text


def parse() -> tuple[Namespace, list[Way]]:
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--pair",
        nargs=2,
        action="append",
        type=Path,
        metavar=("LEFT", "RIGHT"),
        help="rectified 8-bit images; again for another column (the sample, and twice its size)",
    )
    keys = ", ".join(way.key for way in USUAL)
    add("--rows", nargs="+", metavar="PATTERN", help=f"of {keys}; {SET_UP.key} only if named")
    add("--backend", choices=["auto", "cpu", "cuda"], default="auto")
    add("--set", nargs="+", type=setting, default=[], metavar="NAME=VALUE", help="other settings")
    add("--k1", type=float, default=-0.2, help="of the lenses; 0 needs no rectifying (%(default)s)")
    add("--pairs", type=int, default=70, help="in a folder or a bag (%(default)s)")
    add("--seconds", type=float, default=2, help="of each stream (%(default)s)")
    add("--build", type=Path, default=ROOT / "build", help="the build folder")
    args = parser.parse_args()
    if args.pairs < 1 or args.seconds <= 0:
        parser.error("--pairs and --seconds must be more than 0")
    if not -0.3 <= args.k1 <= 0:
        parser.error("--k1 must be -0.3 to 0")
    patterns = args.rows or ["*"]
    for pattern in set(patterns) - {MATCHER.key, SET_UP.key}:
        if not any(fnmatch(way.key, pattern) for way in USUAL):
            parser.error(f"no row matches '{pattern}'; the rows are {keys} and {SET_UP.key}")
    ways = [way for way in USUAL if any(fnmatch(way.key, pattern) for pattern in patterns)]
    return args, [MATCHER, *ways] + [SET_UP] * (SET_UP.key in patterns)


def read_pairs(paths: list[list[Path]] | None) -> list[list[Grey]]:
    if paths:
        return [[read_grey(path) for path in pair] for pair in paths]
    sample = [ROOT / "data/sample" / name for name in ("left.png", "right.png")]
    return [[read_grey(path, zoom) for path in sample] for zoom in (1, 2)]


def text_of(seconds: float) -> str:
    ms = 1000 * seconds
    return f"{ms:.{2 if ms < 10 else 1 if ms < 100 else 0}f}"


def cost_of(way: Way, trial: Trial) -> Cost:
    with TemporaryDirectory() as scratch:
        trial.scratch = Path(scratch)
        cost = way.time(trial)
    if cost.pairs < 1:
        raise Failed("no pair came through")
    return Cost(cost.wall_s / cost.pairs, cost.cpu_s / cost.pairs)


def cells_of(way: Way, trial: Trial) -> list[str]:
    """The time, that over the matcher's, and the CPU time."""
    try:
        cost = cost_of(way, trial)
    except Absent as reason:
        return [str(reason), "", ""]
    except Failed as failure:
        print(f"{way.key}: {failure}", file=sys.stderr)
        return [FAILED, "", ""]
    if way is MATCHER:
        trial.matcher_s = cost.wall_s
    ratio = f"{cost.wall_s / trial.matcher_s:.2f}" if way.of_pairs else ""
    return [text_of(cost.wall_s), ratio, text_of(cost.cpu_s)]


def print_row(cells: list[str]) -> None:
    print("|" + "".join(f" {cell} |" if cell else " |" for cell in cells), flush=True)


def print_table(ways: list[Way], trials: list[Trial]) -> bool:
    """False if a way failed."""
    sizes = [f"{trial.footage.width}x{trial.footage.height}" for trial in trials]
    print_row(["way in"] + [title for size in sizes for title in (f"{size}, ms", "ratio", "CPU")])
    print("|---" * (1 + 3 * len(trials)) + "|")
    all_worked = True
    for way in ways:
        columns = trials[:1] if way is SET_UP else trials
        cells = [cell for trial in columns for cell in cells_of(way, trial)]
        print_row([way.title, *cells] + [""] * 3 * (len(trials) - len(columns)))
        all_worked &= FAILED not in cells
    return all_worked


def main() -> None:
    args, ways = parse()
    build, settings = args.build.resolve(), {"backend": args.backend, **dict(args.set)}
    sys.path.insert(0, str(build / "python"))
    try:
        cstereo = module("cstereo")
    except Absent:
        sys.exit(f"{build} has no Python package for this Python: build it with -DCSTEREO_PYTHON")
    try:
        with TemporaryDirectory() as home:
            trials = []
            for column, (left, right) in enumerate(read_pairs(args.pair)):
                folder = Path(home, str(column))
                folder.mkdir()
                footage = Footage(left, right, args.k1, folder)
                trials.append(Trial(footage, build, settings, args.pairs, args.seconds, folder))
            sys.exit(0 if print_table(ways, trials) else 1)
    except (cstereo.Error, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
