"""Other matchers' figures on the 37 scenes of docs/accuracy.md, with seed 0.

We measured these with the same scorer, and quote them when a peer's maps are not at hand.

libSGM   Fixstars' libSGM at e4c669b, with its defaults and subpixel on.
OpenCV   StereoSGBM of OpenCV 4.6: 3WAY, block 3, P1 72, P2 288, pre-filter cap 63, left-right 1,
         uniqueness 10, speckle 100 / 2. It was given the 16-bit images stretched to 8 bits.
"""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from hazards import HAZARDS
from scores import Figures

SCENES_OF_SET = {"kitti2015": 16, "eth3d": 13, "middeval3q": 8}
CASE_FIGURES = "right", "wrong", "close", "phantom", "flying"
SET_FIGURES = "density", "d1", "bad1", "d1_kept"

QUOTED: dict[str, dict[str, tuple[float | None, ...]]] = {
    "libSGM, 4 paths": {
        "kitti2015": (91.8, 5.90, 26.5, 3.25),
        "eth3d": (91.7, 4.91, 13.7, 2.72),
        "middeval3q": (83.5, 16.40, 18.4, 9.68),
        "clean": (88.4, 3.1, 58.0, 4474),
        "thin": (73.8, 11.3),
        "relief": (78.1, 14.4, 61.2, None, 6.0),
        "steps": (92.5, 6.3, 88.4, None, 6.6),
        "rods": (39.6, 38.8),
        "fence": (9.4, 64.2),
        "near": (0.0, 32.7),
        "noise": (68.9, 7.1),
        "night": (57.4, 10.2),
        "dark": (60.5, 11.7),
        "glare": (76.1, 5.3),
        "blank": (53.1, 10.5),
        "lamp": (86.3, 3.4),
        "thermal": (86.6, 3.3),
        "knocked": (61.8, 11.0),
    },
    "libSGM, 8 paths": {
        "kitti2015": (90.8, 6.05, 27.5, 3.37),
        "eth3d": (93.3, 3.85, 11.0, 2.05),
        "middeval3q": (84.3, 15.99, 18.8, 9.57),
    },
    "OpenCV": {
        "kitti2015": (85.4, 8.97, 30.6, 4.38),
        "eth3d": (84.3, 7.04, 18.1, 4.54),
        "clean": (76.6, 3.0, 49.8, 5898),
        "thin": (63.8, 6.4),
        "relief": (67.8, 9.8, 57.5, None, 3.3),
        "steps": (96.1, 3.4, 94.6, None, 3.8),
        "rods": (78.6, 6.3),
        "fence": (8.8, 45.2),
        "near": (0.0, 20.8),
        "noise": (40.7, 3.5),
        "night": (22.4, 2.2),
        "dark": (56.9, 5.8),
        "glare": (58.2, 5.9),
        "blank": (48.1, 8.3),
        "lamp": (74.4, 3.4),
        "thermal": (73.9, 3.2),
        "knocked": (53.2, 7.3),
    },
}


def quoted_figures(scenes: list[Path]) -> dict[str, Figures]:
    """None for other scenes, as they could not be compared."""
    if Counter(scene.parent.name for scene in scenes) != SCENES_OF_SET:
        return {}
    return {
        peer: {
            f"{row}.{name}": value
            for row, values in rows.items()
            for name, value in zip(CASE_FIGURES if row in HAZARDS else SET_FIGURES, values)
            if value is not None
        }
        for peer, rows in QUOTED.items()
    }
