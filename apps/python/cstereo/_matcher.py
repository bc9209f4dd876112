"""Stereo pairs in; disparity, depth and points out."""

import threading
from typing import TYPE_CHECKING, Any, Dict, Optional, Tuple, Union, overload

import numpy as np

from . import _core
from ._arrays import DeviceArrays, Gpu, Shape, View, input_view, output_view, require_apart
from ._errors import Error, OptionError
from ._options import Options, texts_of, values_of
from ._rig import Geometry, Rig, core_rig

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._arrays import Array


# Each output's dtype, and the shape of one of its pixels.
OUTPUTS: "Dict[str, Tuple[np.dtype[Any], Shape]]" = {
    "out": (np.dtype(np.int16), ()),
    "confidence": (np.dtype(np.uint8), ()),
    "depth_m": (np.dtype(np.float32), ()),
    "points": (np.dtype(np.float32), (4,)),
}


class Matcher:
    """Matches pairs with one set of Options, and keeps its working memory between them.

    Depth and points need `rig`: a Rig for raw frames, or the Geometry of rectified ones.
    `settings`, such as disparities=64, override `options`.
    Threads that share a matcher take turns. Two matchers run side by side.
    """

    def __init__(
        self, options: Options = Options(), rig: Union[Rig, Geometry, None] = None, **settings: Any
    ) -> None:
        texts = texts_of(options, settings)
        for name, value in options._replace(**settings)._asdict().items():
            _, _, of_matcher = _core.describe_option(name)
            if not of_matcher and value != Options._field_defaults[name]:
                raise OptionError(f"{name} is a setting of Pipeline, not of Matcher")
        self._geometry = rig.geometry if isinstance(rig, Rig) else rig
        self._matcher = _core.Matcher(texts, core_rig(rig))
        self._options = Options(**values_of(self._matcher.options()))
        self._gpu = Gpu(self._options.backend, self.fallback_reason)
        self._device_maps = DeviceArrays()
        self._lock = threading.Lock()

    @property
    def options(self) -> Options:
        """Those in force: `backend` is never "auto", and the preset's values are filled in."""
        return self._options

    @property
    def fallback_reason(self) -> str:
        """Why the backend "auto" chose the CPU; empty if it did not."""
        return self._matcher.fallback_reason()

    @property
    def working_bytes(self) -> int:
        """The working memory held, on the GPU with the cuda backend."""
        with self._lock:
            return self._matcher.working_bytes()

    def required_bytes(self, width: int, height: int) -> int:
        """The working memory that images of this size need. Nothing is allocated."""
        with self._lock:
            return self._matcher.required_bytes(width, height)

    def reset_history(self) -> None:
        """Makes the temporal filter forget earlier frames, as after a cut in the video."""
        with self._lock:
            self._matcher.reset_history()

    @overload
    def compute(
        self,
        left: "NDArray[Any]",
        right: "NDArray[Any]",
        *,
        out: "Optional[NDArray[np.int16]]" = None,
        confidence: "Optional[Array]" = None,
        depth_m: "Optional[Array]" = None,
        points: "Optional[Array]" = None,
        colour_order: str = "bgr",
    ) -> "NDArray[np.int16]": ...

    @overload
    def compute(
        self,
        left: "Array",
        right: "Array",
        *,
        out: "Optional[Array]" = None,
        confidence: "Optional[Array]" = None,
        depth_m: "Optional[Array]" = None,
        points: "Optional[Array]" = None,
        colour_order: str = "bgr",
    ) -> Any: ...

    def compute(
        self,
        left: "Array",
        right: "Array",
        *,
        out: "Optional[Array]" = None,
        confidence: "Optional[Array]" = None,
        depth_m: "Optional[Array]" = None,
        points: "Optional[Array]" = None,
        colour_order: str = "bgr",
    ) -> Any:
        """Matches a pair, waits, and returns the left image's disparity as int16 in 1/16 px.

        The images are uint8 or uint16, grey or in `colour_order`, "bgr" or "rgb". The map goes into
        `out`, or else into a new array where `left` is: NumPy's, or a DeviceArray.

        The other arrays are filled if they are given:
        - confidence: uint8, from 0 (invalid, or a guess) to 255.
        - depth_m: float32; NaN if unknown, and infinity at or beyond the horizon.
        - points: float32 with 4 channels: x right, y down and z forward in metres, NaN if unknown,
          and then the bytes blue, green, red and 0.
        """
        if self._geometry is None and (depth_m is not None or points is not None):
            raise Error("depth_m and points need a Matcher that was made with a rig")
        pair = [input_view("left", left, colour_order), input_view("right", right, colour_order)]
        inputs = [view for view, _ in pair]
        size = self._matcher.rectified_shape() or inputs[0].shape[:2]
        if out is None:
            out = self._new_map(size, inputs[0])
        arrays = {"out": out, "confidence": confidence, "depth_m": depth_m, "points": points}
        views = list(inputs)
        for name, array in arrays.items():
            if array is not None:
                dtype, pixel = OUTPUTS[name]
                output = output_view(name, array, size + pixel, dtype)
                for other in views:
                    require_apart(output, other)
                views.append(output)
        images = [(view.pixels(), pixel_format) for view, pixel_format in pair]
        outputs = {view.name: view.pixels() for view in views[len(inputs) :]}
        self._gpu.wait_for(views)
        with self._lock:
            self._matcher.compute(images[0], images[1], outputs)
        return out

    def _new_map(self, shape: Shape, left: View) -> "Array":
        dtype = OUTPUTS["out"][0]
        if left.on_device:
            with self._lock:
                return self._device_maps.new(self._gpu.device_for(left), shape, dtype)
        return np.empty(shape, dtype)
