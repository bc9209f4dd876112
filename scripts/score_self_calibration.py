#!/usr/bin/env python3
"""score_self_calibration.py DATA_FOLDER: the figures of docs/testing.md.

It knocks the right camera of the samples, and of EuRoC's frames, which are in the folder's
raw/euroc and calib/euroc. It needs the cstereo package, OpenCV's cv2 and PyYAML.
"""

import sys
import time
from pathlib import Path
from typing import Any, List, NamedTuple, Tuple

import cv2
import numpy as np
import yaml

import cstereo

Pairs = List[Tuple[Any, Any]]

SAMPLE = Path(__file__).resolve().parents[1] / "data/sample"
KNOCKS_DEG = [(1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (0, 1), (0.33, 0.33), (0, 0.2), (0.1, 0)]
LEAD_IN, ALLOWED, TIMED = 30, 40, 900


class Video(NamedTuple):
    name: str
    rig: cstereo.Rig
    pairs: Pairs
    matrix: Any  # This and the next are the right camera's.
    distortion: Any


def camera_matrix(fx: float, fy: float, cx: float, cy: float) -> Any:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


def euroc(data: Path) -> Video:
    sides = [sorted((data / "raw/euroc" / side).iterdir()) for side in ("cam0", "cam1")]
    pairs = [(cv2.imread(str(left), 0), cv2.imread(str(right), 0)) for left, right in zip(*sides)]
    files = [data / "calib/euroc" / side / "sensor.yaml" for side in ("cam0", "cam1")]
    right = yaml.safe_load(files[1].read_text().replace("%YAML:1.0", ""))
    lens = camera_matrix(*right["intrinsics"]), np.array(right["distortion_coefficients"])
    return Video("EuRoC", cstereo.read_rig(*files), pairs, *lens)


def rendered(name: str, rig_file: str, pairs: Pairs) -> Video:
    rig = cstereo.read_rig(SAMPLE / rig_file)
    ideal = rig.geometry
    matrix = camera_matrix(ideal.focal_px, ideal.focal_y_px, ideal.right_cx_px, ideal.cy_px)
    return Video(name, rig, pairs, matrix, np.zeros(4))


def sample_pair() -> Video:
    left, right = (cv2.imread(str(SAMPLE / name), 0) for name in ("left.png", "right.png"))
    return rendered("the sample pair", "rig.yaml", [(left, right)])


def sample_clip() -> Video:
    clip, pairs = cv2.VideoCapture(str(SAMPLE / "moving.avi")), []
    while clip.grab():
        left, right = np.hsplit(cv2.cvtColor(clip.retrieve()[1], cv2.COLOR_BGR2GRAY), 2)
        pairs.append((left.copy(), right.copy()))
    return rendered("the sample clip", "moving.yaml", pairs)


def knocked(video: Video, pitch_deg: float, roll_deg: float) -> Pairs:
    """Turns each raw pixel's ray, and sends it through the lens again."""
    height, width = video.pairs[0][1].shape
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).reshape(-1, 1, 2)
    lens, steps = (video.matrix, video.distortion), (cv2.TERM_CRITERIA_COUNT, 50, 0)
    points = cv2.undistortPointsIter(pixels.astype(float), *lens, None, None, steps)
    rays, turn = cv2.convertPointsToHomogeneous(points), np.radians([pitch_deg, 0, roll_deg])
    sources = cv2.projectPoints(rays, turn, np.zeros(3), *lens)[0].reshape(height, width, 2)
    how = sources.astype(np.float32), None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE
    return [(left, cv2.remap(right, *how)) for left, right in video.pairs]


def row_error_px(frame: cstereo.Frame) -> float:
    """The RMS of a quadratic surface through the row errors that OpenCV's tracker finds."""
    assert frame.disparity is not None
    corners = cv2.goodFeaturesToTrack(frame.left, 1000, 0.005, 8)[:, 0]
    disparity = frame.disparity[corners[:, 1].astype(int), corners[:, 0].astype(int)]
    corners, disparity = corners[disparity > 0], disparity[disparity > 0]
    guess = corners - np.outer(disparity / cstereo.DISPARITY_SCALE, [1, 0]).astype(np.float32)
    how = {"winSize": (15, 15), "maxLevel": 0, "flags": cv2.OPTFLOW_USE_INITIAL_FLOW}
    left, right = (without_shading(image) for image in (frame.left, frame.right))
    found, tracked, _ = cv2.calcOpticalFlowPyrLK(left, right, corners, guess, **how)
    errors, (x, y) = (found - corners)[:, 1], corners.T / frame.geometry.width
    terms, kept = np.column_stack([x**0, x, y, x * y, y * y]), tracked[:, 0] == 1
    for tolerance_px in (2, 1, 0.5, 0.5):
        surface = terms @ np.linalg.lstsq(terms[kept], errors[kept], rcond=None)[0]
        kept = (tracked[:, 0] == 1) & (np.abs(errors - surface) < tolerance_px)
    return float(np.sqrt(np.mean(surface[kept] ** 2)))


def without_shading(image: Any) -> Any:
    """The tracker needs equal brightness, and each camera sets its own."""
    detail = image - cv2.GaussianBlur(image.astype(np.float32), (0, 0), 4)
    return np.clip(128 + 25 * detail / detail.std(), 0, 255).astype(np.uint8)


def percent_kept(frame: cstereo.Frame, sound: cstereo.Frame) -> float:
    assert frame.disparity is not None and sound.disparity is not None
    near = np.abs(frame.disparity.astype(int) - sound.disparity) <= cstereo.DISPARITY_SCALE
    return float(100 * near[sound.disparity != cstereo.INVALID_DISPARITY].mean())


def live(video: Video, **settings: Any) -> cstereo.Pipeline:
    return cstereo.Pipeline(rig=video.rig, live=True, health_check=False, **settings)


def score(video: Video) -> None:
    last = (LEAD_IN + ALLOWED - 1) % len(video.pairs)
    outputs = "disparity", "left", "right"
    plain = cstereo.Pipeline(rig=video.rig, disparities=64, health_check=False)
    sound = plain.process(*video.pairs[last], outputs)
    print(f"{video.name}: the sound rig's rows are {row_error_px(sound):.3f} px apart")
    print("  pitch   roll   first corrected   rows px   % kept   % kept uncorrected")
    for knock in [(0, 0), *KNOCKS_DEG]:
        pairs = knocked(video, *knock) if any(knock) else video.pairs
        pipeline, first = live(video, disparities=64), "never"
        for step in range(-LEAD_IN, ALLOWED):
            pair = (video.pairs if step < 0 else pairs)[(step + LEAD_IN) % len(pairs)]
            frame = pipeline.process(*pair, outputs if step == ALLOWED - 1 else (), origin="video")
            if first == "never" and frame.correction.rows_px > 0:
                first = f"pair {step + 1}"
        before = percent_kept(plain.process(*pairs[last]), sound)
        print(
            f"{knock[0]:7.2f}{knock[1]:7.2f}{first:>18}{row_error_px(frame):10.3f}"
            f"{percent_kept(frame, sound):9.1f}{before:21.1f}"
        )


def other_threads_seconds() -> float:
    return time.process_time() - time.thread_time()


def cost(video: Video) -> None:
    """The matcher runs on this thread, so the time of the others is self-calibration's."""
    for name, pairs in (("sound", video.pairs), ("knocked", knocked(video, 1, 1))):
        pipeline = live(video, backend="cpu", threads=1, roi=(0, 0, 1, 1))
        start = other_threads_seconds()
        for step in range(TIMED):
            pipeline.process(*pairs[step % len(pairs)], "left", origin="video")
        share = (other_threads_seconds() - start) / (TIMED / 30)
        print(f"  {name}, its thread takes {100 * share:.1f} % of one core at 30 fps")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for each in (euroc(Path(sys.argv[1])), sample_pair(), sample_clip()):
        score(each)
        cost(each)
