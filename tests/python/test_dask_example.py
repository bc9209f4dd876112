import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "dask_recording.py"


def test_the_workers_give_the_commands_maps_and_resume(command, tmp_path):
    pytest.importorskip("distributed")
    from PIL import Image

    left, right, ours, theirs = (tmp_path / name for name in ("l", "r", "ours", "theirs"))
    for folder in left, right, ours:
        folder.mkdir()
    random = np.random.RandomState(4)
    for frame in range(8):
        scene = random.randint(0, 256, (60 + frame, 120, 3)).astype(np.uint8)
        scene = [scene, scene[..., 0], scene[..., 0].astype(np.uint16) * 16][frame % 3]
        Image.fromarray(scene[:, :100]).save(left / f"{frame}.png")
        Image.fromarray(scene[:, frame + 1 : frame + 101]).save(right / f"{frame}.png")
    command("match", left, right, "-o", theirs, "--disparities", 16)
    (ours / "7.png").write_text("from an earlier run")
    (left / "alone.png").write_bytes((left / "0.png").read_bytes())

    run = subprocess.run(
        [sys.executable, EXAMPLE, left, right, ours, "--disparities", "16"],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 1 and "7 matched, 1 failed" in run.stderr, run.stderr
    assert "alone.png: " in run.stderr
    assert sorted(path.name for path in ours.iterdir()) == [f"{frame}.png" for frame in range(8)]
    assert (ours / "7.png").read_text() == "from an earlier run"
    for frame in range(7):
        assert np.array_equal(*(Image.open(folder / f"{frame}.png") for folder in (ours, theirs)))
