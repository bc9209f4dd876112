"""For mypy --strict, which also fails if a line that is marked as wrong is accepted."""

import numpy as np
from numpy.typing import NDArray
from typing_extensions import assert_type

import cstereo


def use(image: NDArray[np.uint8], on_gpu: cstereo.DeviceArray) -> None:
    rig = cstereo.read_rig("rig.yaml", width=640, height=400)
    matcher = cstereo.Matcher(cstereo.Options(disparities=64), rig)
    assert_type(matcher.compute(image, image), NDArray[np.int16])
    assert_type(rig.geometry.baseline_m, float)
    matcher.compute(on_gpu, on_gpu, out=on_gpu)
    matcher.compute("left.png", "right.png")  # type: ignore[call-overload]
    assert_type(cstereo.Options(max_depth_m=3).max_depth_m, float)
    cstereo.Options(disparities="64")  # type: ignore[arg-type]
    cstereo.Options(disparity=64)  # type: ignore[call-arg]
