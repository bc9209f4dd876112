#!/usr/bin/env python3
"""Scores and retunes the matcher's presets. docs/accuracy.md shows how.

DATA holds SET/SCENE/{left,right,disp}.png, and nocc.png where a scene has one. A row is a hard case
or a set. A word @FILE stands for the lines of that file. Needs numpy, scipy and Pillow, and cma
to search: `scripts/fetch-tools python` puts them in .tools/python.
"""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from fnmatch import fnmatch
from pathlib import Path

from hazards import HAZARDS, Pixels
from matcher import Matcher, Refused, load_module
from objective import Objective, parse_goal
from peers import quoted_figures
from pictures import coloured
from report import make_tables, write_pictures, write_tables
from scores import PX, Figures
from search import choose, improvements
from suite import Case, Suite, find_scenes, held_out, load_suite, match_suite, mean_figures
from suite import name_of, only_rows, score_maps, write

ROOT = Path(__file__).resolve().parents[2]


def assignments(words: list[str]) -> dict[str, str]:
    for word in words:
        if "=" not in word:
            raise Refused(f"'{word}' is not NAME=VALUE")
    return dict(word.split("=", 1) for word in words)


def matcher_of(args: Namespace) -> Matcher:
    options = {"preset": args.preset, **assignments(args.option)}
    matcher = Matcher(load_module(args.build), options, assignments(args.set))
    matcher.parameters()  # Refuses a wrong name or value before any scene is loaded.
    return matcher


def suite_of(args: Namespace) -> Suite:
    scenes = find_scenes(args.data)
    if args.split != "all":
        apart = held_out(scenes)
        scenes = [scene for scene in scenes if (scene in apart) == (args.split == "held-out")]
    scenes = [s for s in scenes if any(fnmatch(name_of(s), pattern) for pattern in args.scenes)]
    if not scenes:
        raise Refused(f"no scene of the {args.split} split matches {' '.join(args.scenes)}")
    suite = load_suite(scenes, args.seed, args.build / "tuning-cache")
    return only_rows(suite, args.rows) if args.rows else suite


def print_figures(figures: Figures, baseline: Figures) -> None:
    lines: dict[str, str] = {}
    for figure, value in figures.items():
        row, _, name = figure.rpartition(".")
        change = f" ({value - baseline[figure]:+.2f})" if figure in baseline else ""
        lines[row] = lines.get(row, f"{row:11}") + f"  {name} {value:5.2f}{change}"
    for row in [*HAZARDS, *sorted(lines.keys() - HAZARDS)]:
        if row in lines:
            print(lines[row])


def baseline_of(args: Namespace) -> Figures:
    return dict(json.loads(args.against.read_text())) if args.against else {}


def parameters(args: Namespace) -> None:
    """List a preset's parameters, with their limits."""
    for name, each in matcher_of(args).parameters().items():
        print(f"{name:40}{each.value:6}   {each.least} to {each.most}")


def score(args: Namespace) -> None:
    """Print a matcher's figures."""
    baseline = baseline_of(args)
    if args.maps:
        scored = score_maps(suite_of(args), args.maps)
    else:
        matcher = matcher_of(args)

        def draw(case: Case, result: Pixels, confidence: Pixels) -> Figures:
            if args.pictures:
                path = case.file_in(args.pictures)
                path.parent.mkdir(parents=True, exist_ok=True)
                near_px = 1.1 * case.scorer.truth.max(initial=PX) / PX
                coloured(result, matcher.palette(), near_px).save(path, compress_level=1)
            return {}

        scored = match_suite(suite_of(args), matcher, draw)
    figures = mean_figures(scored)
    print_figures(figures, baseline)
    if args.json:
        args.json.write_text(json.dumps(figures, indent=1))


def search(args: Namespace) -> None:
    """Search for better parameters. The scenes that are held out are never read."""
    start, goals = matcher_of(args), [parse_goal(goal) for goal in args.goal]
    preset = Matcher(start.module, start.options).parameters()
    names, suite, given = choose(start.parameters(), args.vary), suite_of(args), baseline_of(args)
    figures = mean_figures(match_suite(suite, start))
    baseline = {name: given.get(name, value) for name, value in figures.items()}
    objective, latest = Objective(baseline, goals), figures

    def loss(candidate: Matcher) -> float:
        nonlocal latest
        if candidate is not start:
            latest = mean_figures(match_suite(suite, candidate))
        return objective(latest)

    print(f"{len(names)} parameters, {len(suite)} scenes", flush=True)
    for number, least, best in improvements(start, names, loss, args.evaluations, args.spread):
        figures = latest
        changes = {n: p.value for n, p in best.parameters().items() if p != preset[n]}
        args.output.write_text("".join(f"{name}={value}\n" for name, value in changes.items()))
        missed = len(objective.missed(figures))
        print(f"candidate {number}: loss {least:.2f}, {missed} goals missed", flush=True)
    print_figures(figures, baseline)
    print("missed:", " ".join(map(str, objective.missed(figures))) or "none")


def export(args: Namespace) -> None:
    """Write the pairs as {left,right}/ROW/SCENE.png, for another matcher."""
    for case in (case for cases in suite_of(args) for case in cases):
        write(case.file_in(args.output / "left"), case.left)
        write(case.file_in(args.output / "right"), case.right)


def report(args: Namespace) -> None:
    """Make every table and picture of docs/accuracy.md again."""
    matcher, scenes = Matcher(load_module(args.build)), find_scenes(args.data)
    suite = load_suite(scenes, 0, args.build / "tuning-cache")
    peers = quoted_figures(scenes)
    for name, folder in assignments(args.peer).items():
        peers[name] = mean_figures(score_maps(suite, Path(folder)))
    apart = {name_of(scene) for scene in held_out(scenes)}
    write_tables(args.docs / "accuracy.md", make_tables(suite, apart, matcher, peers))
    write_pictures(args.docs / "images", ROOT / "data/sample", matcher)


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(description=__doc__, fromfile_prefix_chars="@")
    commands = parser.add_subparsers(required=True, metavar="VERB")
    verbs = {}
    for verb in parameters, score, search, export, report:
        verbs[verb] = commands.add_parser(
            verb.__name__, help=verb.__doc__, description=verb.__doc__
        )
        verbs[verb].set_defaults(run=verb, split="tuning")
        add = verbs[verb].add_argument
        if verb is not parameters:
            add("data", type=Path, metavar="DATA")
        add("--build", type=Path, default=ROOT / "build", help="has the module, and the cache")

    for verb in parameters, score, search:
        add = verbs[verb].add_argument
        add("--preset", default="balanced")
        for flag, what in ("--set", "the preset's parameters"), ("--option", "a matcher's options"):
            add(flag, nargs="*", action="extend", default=[], metavar="NAME=VALUE", help=what)
    for verb in score, search, export:
        add = verbs[verb].add_argument
        add("--scenes", nargs="+", default=["*"], metavar="PATTERN", help="such as 'eth3d-*'")
        add("--rows", nargs="+", metavar="ROW", help="only these hard cases and sets")
        add("--seed", type=int, default=0, help="of the hard cases")
    for verb in score, export:
        verbs[verb].add_argument("--split", choices=("tuning", "held-out", "all"))
    for verb in score, search:
        add = verbs[verb].add_argument
        add("--against", type=Path, metavar="FILE", help="a baseline from score --json")

    add = verbs[score].add_argument
    add("--json", type=Path, metavar="FILE", help="also write the figures here")
    add("--pictures", type=Path, metavar="FOLDER", help="also write the maps, in colour")
    add("--maps", type=Path, metavar="FOLDER", help="score these maps, ROW/SCENE.png, instead")
    add = verbs[search].add_argument
    add("-o", "--output", type=Path, required=True, help="the best so far, for --set @FILE")
    add("--vary", nargs="+", default=[], metavar="PATTERN", help="such as 'quality.*'")
    add("--goal", nargs="+", action="extend", default=[], help="such as 'steps.right>=96'")
    add("--evaluations", type=int, default=2000)
    add("--spread", type=float, default=0.1, help="of the first steps, as a share of each value")
    verbs[export].add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    add = verbs[report].add_argument
    add("--peer", nargs="+", default=[], metavar="NAME=FOLDER", help="maps, as for score --maps")
    add("--docs", type=Path, default=ROOT / "docs", metavar="FOLDER")
    return parser


def main() -> None:
    args = make_parser().parse_args()
    try:
        args.run(args)
    except (Refused, OSError) as error:
        sys.exit(f"tune.py: {error}")


if __name__ == "__main__":
    main()
