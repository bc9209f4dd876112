"""The tables and pictures of docs/accuracy.md. A table lies below a line <!-- table: NAME -->."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterable, Sequence

from hazards import HAZARDS, Pixels
from matcher import Matcher, Refused
from pictures import coloured, grey, sheet
from scores import CONFIDENCES, CaseScorer, Figures
from suite import Case, Suite, make_cases, match_suite, mean_figures, only_rows

PRESETS = "fast", "balanced", "accurate"
SET_TITLES = {"kitti2015": "KITTI 2015", "eth3d": "ETH3D", "middeval3q": "Middlebury"}
DECIMALS = {"d1": 2, "d1_kept": 2, "phantom": 0, "rms": 3}

UNMEASURABLE = "near", "bars", "ceiling", "stripes"
ABLATED_ROWS = "clean", "rods", "fence", "bars", "near", "night"
ABLATIONS = {
    "No smoothing before the census": {
        "adaptation.denoise": 0,
        "adaptation.denoise_per_share": 0,
        "adaptation.vertical_denoise": 0,
    },
    "No threshold in the comparisons": {"adaptation.census_threshold": 0},
    "No grey level in the descriptor": {"adaptation.code_step": 256},
    "Each pixel stays with its own quad": {"upsampling.neighbour_penalty": 8191},
    "No test for a repeating pattern": {"verification.rival_weight": 0},
    "No test for a level bar": {"verification.edge_weight": 0, "verification.bar_weight": 0},
    "Neighbours that disagree do not count against a pixel": {"alike.quality": 0, "alike.toll": 0},
    "Speckles are judged by size alone, 60 pixels": {
        "speckles.least_size": 60,
        "speckles.least_evidence": 0,
    },
}

Columns = dict[str, Figures]  # By their titles.


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |\n" for cells in (head, *rows)]
    return lines[0] + "|---" * len(head) + "|\n" + "".join(lines[1:])


def cell(figures: Figures, row: str, names: str) -> str:
    """Empty if the figures lack one of the names."""
    if any(f"{row}.{name}" not in figures for name in names.split()):
        return ""
    return " / ".join(f"{figures[f'{row}.{n}']:.{DECIMALS.get(n, 1)}f}" for n in names.split())


def figures_table(columns: Columns, rows: Iterable[tuple[str, str]]) -> str:
    """A line for each row and its figures' names."""
    return table(
        ["case", "figure", *columns],
        (
            [row, names.replace(" ", " / "), *(cell(each, row, names) for each in columns.values())]
            for row, names in rows
        ),
    )


def sets_table(columns: Columns, sets: Sequence[str]) -> str:
    return table(
        ["", *(SET_TITLES.get(name, name) for name in sets)],
        (
            [title, *(cell(figures, name, "density d1 bad1 d1_kept") for name in sets)]
            for title, figures in columns.items()
        ),
    )


def cases_table(columns: Columns) -> str:
    def line(row: str) -> list[str]:
        cells = (cell(figures, row, "right wrong") for figures in columns.values())
        return [row, str(HAZARDS[row].__doc__), *cells]

    return table(["case", "what it is", *columns], map(line, HAZARDS))


def confidence_table(figures: Figures) -> str:
    def share(row: str, least: int) -> str:
        values, every = figures[f"{row}.values_from_{least}"], figures[f"{row}.values_from_0"]
        if values == 0:
            return ""
        wrong = figures[f"{row}.wrong_from_{least}"]
        return f"{100 * wrong / values:.2f} ({100 * values / every:.0f})"

    rows = [row for row in HAZARDS if row not in UNMEASURABLE and f"{row}.right" in figures]
    return table(
        ["case", "any", *map(str, CONFIDENCES[1:])],
        ([row, *(share(row, least) for least in CONFIDENCES)] for row in rows),
    )


def ablation_table(suite: Suite, matcher: Matcher, whole: Figures) -> str:
    suite = only_rows(suite, ABLATED_ROWS)
    lines = {"All steps": whole}
    for title, changes in ABLATIONS.items():
        lines[title] = mean_figures(match_suite(suite, matcher.changed(changes)))
    return table(
        ["", *ABLATED_ROWS],
        (
            [title, *(cell(figures, row, "right wrong") for row in ABLATED_ROWS)]
            for title, figures in lines.items()
        ),
    )


def confidence_counts(case: Case, result: Pixels, confidence: Pixels) -> Figures:
    scorer = case.scorer
    return scorer.by_confidence(result, confidence) if isinstance(scorer, CaseScorer) else {}


def make_tables(suite: Suite, apart: set[str], matcher: Matcher, peers: Columns) -> dict[str, str]:
    """`apart` has the names of the scenes that are held out."""
    ours, held_out = {}, {}
    for preset in PRESETS:
        scored = match_suite(suite, matcher.with_preset(preset), confidence_counts)
        ours[f"`{preset}`"] = mean_figures(scored)
        held_out[f"`{preset}`"] = mean_figures([each for each in scored if each[0].scene in apart])
    balanced = ours["`balanced`"]
    sets = sorted({cases[0].row for cases in suite})
    with_cases = ours | {name: each for name, each in peers.items() if "clean.right" in each}
    detail = [("clean", "close"), ("clean", "phantom"), ("relief", "close flying")]
    detail += [("steps", "close flying"), ("wall", "rms"), ("floor", "close rms")]
    summary = [*((row, "right wrong") for row in HAZARDS), *((row, "d1 bad1") for row in sets)]
    return {
        "sets": sets_table(ours | peers, sets),
        "cases": cases_table(with_cases),
        "detail": figures_table(with_cases, detail),
        "confidence": confidence_table(balanced),
        "ablations": ablation_table(suite, matcher.with_preset("balanced"), balanced),
        "held out": figures_table(held_out, summary),
    }


def write_tables(page: Path, tables: dict[str, str]) -> None:
    text = page.read_text()
    for name, lines in tables.items():
        mark = f"<!-- table: {name} -->\n"
        place = re.search(re.escape(mark) + r"\n*(\|.*\n)*\n*", text)
        if place is None:
            raise Refused(f"{page} has no line {mark.strip()}")
        text = text[: place.start()] + mark + "\n" + lines + "\n" + text[place.end() :]
    page.write_text(text.rstrip() + "\n")


def write_pictures(folder: Path, sample: Path, matcher: Matcher) -> None:
    """Of our own sample, as the public scenes may not be shown."""
    cases, palette = {case.row: case for case in make_cases(sample, 0)}, matcher.palette()
    clean, tiles = cases["clean"], []
    for preset in PRESETS:
        result, _ = matcher.with_preset(preset)(clean.left, clean.right, 64)
        tiles.append((preset, coloured(result, palette, 48)))
    sheet(tiles, columns=3, width=480).save(folder / "presets.jpg", quality=88)

    tiles = []
    for case in cases.values():
        if case.left is not clean.left or case.right is not clean.right:
            result, _ = matcher.with_preset("balanced")(case.left, case.right, case.disparities)
            tiles += [(case.row, grey(case.left)), ("", coloured(result, palette, 68))]
    sheet(tiles, columns=4, width=352).save(folder / "hazards.jpg", quality=80)
