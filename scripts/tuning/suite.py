"""The scenes, their split, the cases that are made of them, and a matcher's figures on those."""

from __future__ import annotations

import hashlib
import os
import pickle
import re
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterable, NamedTuple, Sequence, TypeVar

import numpy as np
from hazards import FINE, HAZARDS, Pixels, Scene
from matcher import Matcher, Refused
from PIL import Image
from scores import PX, TOP, CaseScorer, Figures, SetScorer

DISPARITIES = 128
DISPARITIES_OF_SET = {"eth3d": 64}

In = TypeVar("In")
Out = TypeVar("Out")


class Case(NamedTuple):
    """One pair. Cases of one scene share the arrays and scorers that are equal."""

    row: str  # A hazard's name or, for the scene as its set scores it, the set's.
    scene: str
    left: Pixels
    right: Pixels
    disparities: int  # 0 is auto.
    scorer: CaseScorer | SetScorer

    def file_in(self, folder: Path) -> Path:
        return folder / self.row / f"{self.scene}.png"


Suite = list[list[Case]]  # By scene.
Scored = list[tuple[Case, Figures]]


def in_parallel(work: Callable[[In], Out], items: Iterable[In]) -> list[Out]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, items))


def name_of(scene: Path) -> str:
    return f"{scene.parent.name}-{scene.name}"


def find_scenes(data: Path) -> list[Path]:
    scenes = sorted(path.parent for path in data.glob("*/*/disp.png"))
    if not scenes:
        raise Refused(f"{data} holds no SET/SCENE/disp.png")
    return scenes


def held_out(scenes: Sequence[Path]) -> list[Path]:
    """Every third place of each set, in the order of their names.

    Views of one place, such as Piano and PianoL or electro_1l and electro_1s, stay on one side.
    """

    def place(scene: Path) -> str:
        return re.sub(r"(?<=\d)[ls]$|(?<=[a-z])[EL]$", "", scene.name)

    def is_held_out(scene: Path) -> bool:
        places = sorted({place(other) for other in scenes if other.parent == scene.parent})
        return place(scene) in places[2::3]

    return [scene for scene in scenes if is_held_out(scene)]


def read(path: Path) -> Pixels:
    image = Image.open(path)
    return np.asarray(image.convert("L") if image.mode in ("RGB", "RGBA", "P") else image)


def write(path: Path, pixels: Pixels) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, compress_level=1)


def quantised(pixels: Pixels, white: int) -> Pixels:
    return np.clip(pixels.round(), 0, white).astype(np.uint8 if white == 255 else np.uint16)


def make_cases(folder: Path, seed: int) -> list[Case]:
    left, right, truth = (read(folder / f"{name}.png") for name in ("left", "right", "disp"))
    if left.dtype != np.uint8 or not left.shape == right.shape == truth.shape:
        raise Refused(f"{folder} must hold an 8-bit pair and a truth of one size")
    truth = truth.astype(np.uint16)
    nocc = folder / "nocc.png"
    visible = read(nocc) == 255 if nocc.exists() else np.ones(truth.shape, bool)
    mask = (truth > 0) & (truth < (DISPARITIES - 1) * PX) & visible
    scene = Scene(left.astype(float), right.astype(float), truth / PX, mask)
    plain = CaseScorer(truth, mask, fine=False)

    name, group = name_of(folder), folder.parent.name
    disparities = DISPARITIES_OF_SET.get(group, DISPARITIES)
    cases = [Case(group, name, left, right, disparities, SetScorer(truth, visible))]
    for row, hazard in HAZARDS.items():
        made = hazard(scene, np.random.default_rng([seed, zlib.crc32(f"{name}.png".encode())]))
        if made is None:
            continue
        made_left = left if made.left is scene.left else quantised(made.left, made.white)
        made_right = right if made.right is scene.right else quantised(made.right, made.white)
        scorer = plain
        if made.truth is not scene.truth or made.mask is not scene.mask:
            scorer = CaseScorer(quantised(made.truth * PX, TOP), made.mask, row in FINE)
        cases.append(
            Case(row, name, made_left, made_right, 0 if row == "near_auto" else DISPARITIES, scorer)
        )
    return cases


def load_suite(scenes: Sequence[Path], seed: int, cache: Path) -> Suite:
    """Making a scene's cases takes seconds, so they are kept until it or this code changes."""
    code = [Path(__file__).with_name(f"{name}.py") for name in ("hazards", "scores", "suite")]

    def load(folder: Path) -> list[Case]:
        sources = b"".join(path.read_bytes() for path in code + sorted(folder.glob("*.png")))
        stem = f"{name_of(folder)}.{seed}"
        path = cache / f"{stem}.{hashlib.sha256(sources).hexdigest()[:16]}"
        if path.exists():
            cases: list[Case] = pickle.loads(path.read_bytes())
            return cases
        cases = make_cases(folder, seed)
        cache.mkdir(parents=True, exist_ok=True)
        for stale in cache.glob(f"{stem}.*"):
            stale.unlink(missing_ok=True)
        partial = cache / f"{os.getpid()}.{stem}"
        partial.write_bytes(pickle.dumps(cases, pickle.HIGHEST_PROTOCOL))
        partial.rename(path)
        return cases

    return in_parallel(load, scenes)


def only_rows(suite: Suite, rows: Sequence[str]) -> Suite:
    known = {case.row for cases in suite for case in cases}
    if unknown := set(rows) - known - set(HAZARDS):
        raise Refused(f"there is no row {min(unknown)}; there are {', '.join(sorted(known))}")
    return [[case for case in cases if case.row in rows] for cases in suite]


def match_suite(
    suite: Suite,
    matcher: Matcher,
    more: Callable[[Case, Pixels, Pixels], Figures] = lambda case, result, confidence: {},
) -> Scored:
    """`more` sees each map and its confidence, and may add figures."""
    by_pair = defaultdict(list)
    for case in (case for cases in suite for case in cases):
        by_pair[id(case.left), id(case.right), case.disparities].append(case)

    def score(cases: list[Case]) -> Scored:
        result, confidence = matcher(cases[0].left, cases[0].right, cases[0].disparities)
        return [(case, case.scorer(result) | more(case, result, confidence)) for case in cases]

    return [each for scored in in_parallel(score, by_pair.values()) for each in scored]


def score_maps(suite: Suite, folder: Path) -> Scored:
    """Another matcher's maps, as ROW/SCENE.png. A row that has no folder is left out."""

    def score(case: Case) -> tuple[Case, Figures]:
        result = read(case.file_in(folder))
        if result.shape != case.left.shape or result.itemsize == 1:
            raise Refused(f"{case.file_in(folder)} must be a 16-bit map of the pair's size")
        return case, case.scorer(result.astype(np.uint16))

    present = [case for cases in suite for case in cases if (folder / case.row).is_dir()]
    if not present:
        raise Refused(f"{folder} holds no ROW/SCENE.png")
    return in_parallel(score, present)


def mean_figures(scored: Scored) -> Figures:
    """By names such as "rods.wrong". Every scene weighs the same, whatever its size."""
    found = defaultdict(list)
    for case, figures in scored:
        for name, value in figures.items():
            found[f"{case.row}.{name}"].append(value)
    return {name: float(np.mean(values)) for name, values in found.items()}
