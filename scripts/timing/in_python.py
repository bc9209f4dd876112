"""The matcher's own time, the Python package, and OpenCV's loop. They run in this process."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from footage import BASELINE_M, LOOP
from trial import Absent, Cost, Trial, Way, module, time_calls

Place = Callable[[Trial], Callable[[Any], Any]]  # Gives the function that puts an array there.


def on_host(trial: Trial) -> Callable[[Any], Any]:
    return np.asarray


def on_gpu(trial: Trial) -> Callable[[Any], Any]:
    if module("cstereo").Matcher(backend=trial.settings["backend"]).options.backend != "cuda":
        raise Absent("no GPU")
    with suppress(Absent):
        return partial(module("cupy").asarray)
    return partial(module("torch").as_tensor, device="cuda")


def arrays(trial: Trial, place: Place) -> tuple[list[list[Any]], Any]:
    """The pairs, and room for a map."""
    put, footage = place(trial), trial.footage
    pairs = [[put(image) for image in pair] for pair in footage.loop]
    return pairs, put(np.empty((footage.height, footage.width), np.int16))


def make_rig(trial: Trial) -> Any:
    cstereo, footage = module("cstereo"), trial.footage
    if any(footage.distortion):
        return cstereo.read_rig(footage.rig)
    f, (cx, cy) = footage.focal_px, footage.centre_px  # For a package that cannot read rigs.
    return cstereo.Geometry(footage.width, footage.height, f, f, cx, cx, cy, BASELINE_M)


def make_matcher(trial: Trial) -> Any:
    cstereo = module("cstereo")
    of_matcher = {k: v for k, v in trial.settings.items() if cstereo._core.describe_option(k)[2]}
    return cstereo.Matcher(rig=make_rig(trial), **of_matcher)


def make_pipeline(trial: Trial) -> Any:
    return module("cstereo").Pipeline(rig=make_rig(trial), live=True, **trial.settings)


def matcher_alone(trial: Trial) -> Cost:
    """The C++ call, on raw images that are where it matches. Python's checks are made before."""
    try:
        pairs, out = arrays(trial, on_gpu)
    except Absent:
        pairs, out = arrays(trial, on_host)
    view, compute = module("cstereo._arrays").View, make_matcher(trial)._matcher.compute
    images = [[(view("", image).pixels(), "grey8") for image in pair] for pair in pairs]
    outputs = {"out": view("", out).pixels()}
    # Every other row depends on this one, so it is the quickest of three rounds.
    rounds = (
        time_calls(lambda number: compute(*images[number % LOOP], outputs), trial.seconds / 2)
        for _ in range(3)
    )
    return min(rounds, key=lambda cost: cost.wall_s / cost.pairs)


def matcher(place: Place, given_out: bool, trial: Trial) -> Cost:
    pairs, out = arrays(trial, place)
    compute = partial(make_matcher(trial).compute, out=out if given_out else None)
    return time_calls(lambda number: compute(*pairs[number % LOOP]), trial.seconds)


def pipeline(place: Place, trial: Trial) -> Cost:
    pairs, _ = arrays(trial, place)
    process = make_pipeline(trial).process
    return time_calls(lambda number: process(*pairs[number % LOOP], "depth_m"), trial.seconds)


def pipeline_in_halves(trial: Trial) -> Cost:
    pipeline = make_pipeline(trial)

    def step(number: int) -> None:
        pipeline.submit(*trial.footage.pair(number), "depth_m")
        if pipeline.in_flight == 2:
            pipeline.receive()

    return time_calls(step, trial.seconds)


def camera(trial: Trial) -> Cost:
    cstereo = module("cstereo")
    if not cstereo.system_info().reads_rigs:
        raise Absent("not built")
    source = trial.footage.camera(trial.period_s)
    with cstereo.Camera(make_pipeline(trial), source, outputs="depth_m") as frames:
        return time_calls(lambda _: next(frames), trial.seconds)


def opencv_maps(trial: Trial) -> Any:
    """In fixed point, which is the quickest. Both cameras have the same."""
    cv2, info = module("cv2"), trial.footage.camera_info(0)
    matrix, size = np.reshape(info["k"], (3, 3)), (info["width"], info["height"])
    return cv2.initUndistortRectifyMap(
        matrix, np.array(info["d"]), None, matrix, size, cv2.CV_16SC2
    )


def opencv_loop(trial: Trial) -> Cost:
    cv2 = module("cv2")
    lefts, rights = trial.footage.png_folders(trial.pairs)
    sgbm = cv2.StereoSGBM_create(
        numDisparities=128,
        blockSize=3,
        P1=72,
        P2=288,
        disp12MaxDiff=1,
        preFilterCap=63,
        uniquenessRatio=10,
        speckleWindowSize=100,
        speckleRange=2,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    maps = opencv_maps(trial) if any(trial.footage.distortion) else None
    for name in sorted(path.name for path in lefts.iterdir()):
        pair = [cv2.imread(str(folder / name), cv2.IMREAD_GRAYSCALE) for folder in (lefts, rights)]
        if maps:
            pair = [cv2.remap(image, *maps, cv2.INTER_LINEAR) for image in pair]
        stored = np.maximum(sgbm.compute(*pair), 0).astype(np.uint16) * 16
        cv2.imwrite(str(trial.scratch / name), stored)
    return Cost(time.perf_counter() - wall_s, time.process_time() - cpu_s, trial.pairs)


MATCHER = Way("matcher", "The matcher alone", matcher_alone)
OPENCV = Way("opencv", "OpenCV's loop on the same folder", opencv_loop)
PYTHON = [
    Way("python-numpy", "Python `Matcher`, NumPy", partial(matcher, on_host, False)),
    Way("python-gpu", "Python `Matcher`, GPU arrays", partial(matcher, on_gpu, False)),
    Way("python-gpu-out", "the same with `out`", partial(matcher, on_gpu, True)),
    Way("python-pipeline", "Python `Pipeline`, NumPy to depth", partial(pipeline, on_host)),
    Way("python-pipeline-gpu", "the same from GPU arrays", partial(pipeline, on_gpu)),
    Way("python-in-flight", "or from NumPy, with two pairs in flight", pipeline_in_halves),
    Way("python-camera", "Python `Camera`, depth", camera),
]
