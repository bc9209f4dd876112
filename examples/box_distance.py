"""box_distance.py SOURCE CALIBRATION X Y WIDTH HEIGHT: prints how far away the thing in a box is.

Frame.colour lines up with the depth, so a box that a detector finds in the one holds in the other.
"""

import sys
from typing import Any, List, Sequence

import numpy as np

import cstereo


def detect(bgr_image: Any) -> List[Sequence[int]]:
    """Stands in for an object detector. Its boxes are x, y, width and height, in pixels."""
    return [tuple(int(number) for number in sys.argv[3:7])]


def distance_m(depth_m: Any, box: Sequence[int]) -> float:
    """The median depth of the box's middle, as its edges show the background. NaN if unknown."""
    x, y, width, height = box
    left, top = max(x + width // 4, 0), max(y + height // 4, 0)
    right, bottom = max(x + width - width // 4, 0), max(y + height - height // 4, 0)
    middle = depth_m[top:bottom, left:right]
    known = middle[~np.isnan(middle)]
    return float(np.median(known)) if known.size > middle.size / 4 else np.nan


pipeline = cstereo.Pipeline(rig=cstereo.read_rig(sys.argv[2]), live=True)
for frame in cstereo.Camera(pipeline, sys.argv[1], outputs=["colour", "depth_m"]):
    for box in detect(frame.colour):
        print(f"{box}: {distance_m(frame.depth_m, box):.2f} m")
