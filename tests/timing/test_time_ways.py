"""scripts/check-python runs this, on the build that holds $CSTEREO_COMMAND."""

import os
import subprocess
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["CSTEREO_COMMAND"]).parents[1]


def test_each_way_gives_figures_or_says_why_not(tmp_path):
    pair = [tmp_path / name for name in ("left.png", "right.png")]
    for path in pair:
        Image.open(ROOT / "data/sample" / path.name).reduce(4).save(path)
    for part in "bin/cstereo", "python":
        (tmp_path / part).parent.mkdir(exist_ok=True)
        (tmp_path / part).symlink_to(BUILD / part)
    words = [sys.executable, ROOT / "scripts/timing/time_ways.py", "--pair", *pair]
    words += ["--build", tmp_path, "--backend", "cpu", "--pairs", "3", "--seconds", "0.02"]
    words += ["--rows", "match-depth", "web-overlay", "python-camera", "python-gpu", "element"]
    outcome = subprocess.run(words + ["--set", "preset=fast"], capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stderr

    rows = [
        [cell.strip() for cell in line.split("|")[2:-1]] for line in outcome.stdout.splitlines()
    ]
    header, _, matcher, folder, page, gpu, camera, element = rows
    assert header == ["160x100, ms", "ratio", "CPU"]
    assert matcher[1] == "1.00"
    assert all(float(cell) > 0 for cell in matcher + folder + camera)
    assert len([float(cell) for cell in page]) == 3  # A difference of two runs may have any sign.
    assert (gpu[0], element[0]) == ("no GPU", "not built")
