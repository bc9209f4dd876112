"""How near a map is to the truth.

Maps and truths are as in a PNG file: 16 bits, disparity x 256, and 0 for no value. A scorer works
out all that depends on the truth alone when it is made, so a call takes about a millisecond.
"""

from __future__ import annotations

import numpy as np
from hazards import Pixels
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

PX = 256
TOP = 65535
CONFIDENCES = 0, 64, 128, 160, 192

Figures = dict[str, float]


def percent(part: Pixels, whole: int) -> float:
    return 100 * np.count_nonzero(part) / max(whole, 1)


def distance(a: Pixels, b: Pixels) -> Pixels:
    apart: Pixels = np.maximum(a, b) - np.minimum(a, b)
    return apart


def outlier_limit(truth: Pixels) -> Pixels:
    """KITTI's: an outlier is off by more than 3 px and more than 5 %."""
    limit: Pixels = np.maximum(3 * PX, truth // 20)
    return limit


def gaps_beside_steps(truth: Pixels) -> tuple[int, Pixels, Pixels, Pixels]:
    """Where a value would hang in the air: between the truths within 8 px, and 0.5 px from each.

    Gives the number of pixels within 6 px of a step, and for each gap its pixel and its two ends.
    A slope is no step: only a jump of 2 px between neighbours counts.
    """
    known = truth > 0
    high = ndimage.maximum_filter(truth, 3)
    low = ndimage.minimum_filter(np.where(known, truth, TOP), 3)
    beside = known & ndimage.maximum_filter(known & (high - low >= 2 * PX), 13)
    windows = sliding_window_view(np.pad(truth, 8), (17, 17))[beside].reshape(-1, 17 * 17)
    windows.sort(axis=1)
    lower, upper = windows[:, :-1], windows[:, 1:]
    gaps = np.nonzero((lower > 0) & (upper - lower > PX))
    pixels = np.flatnonzero(beside)
    return len(pixels), pixels[gaps[0]], lower[gaps] + PX // 2, upper[gaps] - PX // 2


class CaseScorer:
    """A hard case's figures. No hole is filled.

    right    % of the masked pixels with a value within 3 px or 5 % of the truth; 1 px if `fine`
    wrong    % of them with any other value; the rest have none, which is safe but blind
    close    % of them with a value within half a pixel
    rms      of the right values' errors, in pixels
    phantom  pixels per million that are 30 % and 3 px nearer than all truth within 7 px
    flying   % of the pixels beside a step whose value is on neither surface; only if `fine`
    """

    def __init__(self, truth: Pixels, mask: Pixels, fine: bool) -> None:
        self.mask = mask
        self.truth = truth[mask]
        self.limit = np.array(PX, np.uint16) if fine else outlier_limit(self.truth)
        nearest = ndimage.maximum_filter(truth, 15).astype(float)
        phantom = np.maximum(1.3 * nearest, nearest + 3 * PX).clip(max=TOP)
        self.phantom_limit = np.where(truth > 0, phantom, TOP).astype(np.uint16)
        self.known = np.count_nonzero(truth)
        self.gaps = gaps_beside_steps(truth) if fine else None

    def __call__(self, result: Pixels) -> Figures:
        values = result[self.mask]
        given, error = values > 0, distance(values, self.truth)
        right = error[given & (error <= self.limit)] / np.float32(PX)
        figures = {
            "right": 100 * right.size / max(values.size, 1),
            "wrong": percent(given & (error > self.limit), values.size),
            "close": percent(given & (error <= PX // 2), values.size),
            "rms": float(np.sqrt(np.square(right).sum() / max(right.size, 1))),
            "phantom": 1e4 * percent(result > self.phantom_limit, self.known),
        }
        if self.gaps is not None:
            beside, pixels, lower, upper = self.gaps
            there = result.take(pixels)
            figures["flying"] = percent((there > lower) & (there < upper), beside)
        return figures

    def by_confidence(self, result: Pixels, confidence: Pixels) -> Figures:
        """Counts of the values that have at least each confidence, and of the wrong ones."""
        values, sure = result[self.mask], confidence[self.mask]
        wrong = distance(values, self.truth) > self.limit
        figures: Figures = {}
        for least in CONFIDENCES:
            kept = (values > 0) & (sure >= least)
            figures[f"values_from_{least}"] = np.count_nonzero(kept)
            figures[f"wrong_from_{least}"] = np.count_nonzero(kept & wrong)
        return figures


def fill_rows(result: Pixels) -> Pixels:
    """Gives each hole the smaller of the nearest values to its left and right."""
    padded = np.ascontiguousarray(np.pad(result, ((0, 0), (1, 1)), constant_values=TOP))
    line = padded.reshape(-1)
    hole = line == 0
    edges = np.flatnonzero(hole[1:] != hole[:-1])
    before, last = edges[::2], edges[1::2]
    value = np.minimum(line[before], line[last + 1])
    line[hole] = np.repeat(np.where(value == TOP, 0, value), last - before)
    return padded[:, 1:-1]


class SetScorer:
    """A public set's figures, in %, as `cstereo eval` gives them.

    density  pixels with a truth that the map has a value for
    d1       outliers, with holes filled from the background
    bad1     off by more than 1 px, with holes filled, of the pixels that both cameras see
    d1_kept  outliers among the pixels that the map has a value for
    """

    def __init__(self, truth: Pixels, visible: Pixels) -> None:
        self.known = truth > 0
        self.truth, self.visible = truth[self.known], visible[self.known]
        self.limit = outlier_limit(self.truth)

    def __call__(self, result: Pixels) -> Figures:
        filled = fill_rows(result)
        if not filled[:, 0].all():
            filled = fill_rows(filled.T).T
        kept, error = result[self.known] > 0, distance(filled[self.known], self.truth)
        outlier = error > self.limit
        return {
            "density": percent(kept, kept.size),
            "d1": percent(outlier, kept.size),
            "bad1": percent(self.visible & (error > PX), np.count_nonzero(self.visible)),
            "d1_kept": percent(outlier & kept, np.count_nonzero(kept)) if kept.any() else 100,
        }
