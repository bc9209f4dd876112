"""The ground, and the obstacles above it. docs/navigation.md says what they can be trusted for."""

from typing import TYPE_CHECKING, NamedTuple, Optional, Tuple

import numpy as np

from . import _core

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Ground(NamedTuple):
    """The rectified left camera's pose above the ground. The figures are 0 unless it is `known`."""

    state: str  # "found", "given", "remembered" or "missing".
    height_m: float
    tilt_rad: float  # Down from level.
    roll_rad: float  # Positive with the right side lower.
    up: Tuple[float, float, float]  # A point p is dot(up, p) + height_m above the ground.

    @property
    def known(self) -> bool:
        return self.state != "missing"


class Scan(NamedTuple):
    """The nearest obstacle in each direction, and how far the way is clear.

    The arrays have a value for each beam, from right to left. Ranges count from the point under the
    left camera. Mark a map with `ranges_m`, and clear it only with `clear_m`.
    """

    angles_rad: "NDArray[np.float64]"  # 0 is ahead, and positive is to the left.
    ranges_m: "NDArray[np.float32]"  # -inf if too near to measure; inf if all clear; else NaN.
    clear_m: "NDArray[np.float32]"  # Always finite, and 0 if nothing was seen to be clear.
    angle_step_rad: float
    blind_range_m: float  # The ground straight ahead was watched from this range to the next.
    range_max_m: float
    range_min_m: float  # The nearest range that can be measured.


def ground_of(frame: _core.Frame) -> Optional[Ground]:
    fields = frame.ground()
    return Ground(*fields) if fields else None


def scan_of(frame: _core.Frame) -> Optional[Scan]:
    ranges_m, clear_m, first_rad, step_rad, *bounds_m = frame.scan()
    if not ranges_m:
        return None
    angles_rad = np.array(first_rad + step_rad * np.arange(len(ranges_m)), np.float64)
    arrays = np.array(ranges_m, np.float32), np.array(clear_m, np.float32)
    return Scan(angles_rad, *arrays, step_rad, *bounds_m)
