"""scripts/tuning on the sample. Needs the target cstereo_tuning in CSTEREO_BUILD, or in build/."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CSTEREO_BUILD", ROOT / "build"))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Holds a set of three scenes, which are bands of the sample. The third is held out."""
    folder = tmp_path_factory.mktemp("tuning")
    shutil.copy(BUILD / "libcstereo_tuning.so", folder)
    for i, scene in enumerate("abc"):
        (folder / "data/yard" / scene).mkdir(parents=True)
        for name in "left.png", "right.png", "disp.png", "nocc.png":
            band = Image.open(ROOT / "data/sample" / name).crop((200, 120 * i, 640, 120 * i + 150))
            band.save(folder / "data/yard" / scene / name)
    return folder


def tune(home, verb, *words):
    command = [sys.executable, ROOT / "scripts/tuning/tune.py", verb, "data", "--build", "."]
    return subprocess.run([*command, *words], cwd=home, capture_output=True, text=True)


def figures(home, *words):
    done = tune(home, "score", "--json", "figures.json", *words)
    assert done.returncode == 0, done.stderr
    return json.loads((home / "figures.json").read_text())


@pytest.mark.parametrize("error_px, right, close", [(0.5, 100, 100), (3, 100, 0), (3.1, 0, 0)])
def test_maps_with_a_known_error_get_its_scores(home, error_px, right, close):
    truth = np.asarray(Image.open(home / "data/yard/a/disp.png"))
    result = (truth + round(256 * error_px)).astype(np.uint16)
    for row in "clean", "yard":
        (home / "maps" / row).mkdir(parents=True, exist_ok=True)
        Image.fromarray(result).save(home / "maps" / row / "yard-a.png")
    found = figures(home, "--maps", "maps", "--scenes", "yard-a")
    assert (found["clean.right"], found["clean.close"]) == (right, close)
    assert found["clean.wrong"] == found["yard.d1"] == 100 - right


def test_the_search_improves_a_bad_start_and_holds_a_scene_out(home):
    rows, start = ("--rows", "night"), ("--set", "least_support=40")
    vary = "--vary", "least_support", "free_support"
    done = tune(home, "search", "-o", "best.txt", "--evaluations", "18", *vary, *start, *rows)
    assert "2 parameters, 2 scenes" in done.stdout, done.stderr
    before, after = figures(home, *rows, *start), figures(home, *rows, "--set", "@best.txt")
    assert after["night.right"] > before["night.right"]


def test_a_value_past_its_limit_is_refused(home):
    assert "tolerance is 256, but must be" in tune(home, "score", "--set", "tolerance=256").stderr


def test_the_report_fills_the_page(home):
    (home / "docs/images").mkdir(parents=True)
    shutil.copy(ROOT / "docs/accuracy.md", home / "docs")
    done = tune(home, "report", "--docs", "docs")
    assert done.returncode == 0, done.stderr
    page = (home / "docs/accuracy.md").read_text()
    clean = figures(home, "--split", "all", "--rows", "clean")
    assert f"| All steps | {clean['clean.right']:.1f} / {clean['clean.wrong']:.1f} |" in page
    assert "| libSGM" not in page  # Its quoted figures are for other scenes.
    assert {path.name for path in (home / "docs/images").iterdir()} == {
        "hazards.jpg",
        "presets.jpg",
    }
