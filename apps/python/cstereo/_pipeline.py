"""Timed pairs in; Frames out, with their health."""

import threading
from collections import deque
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Deque, Dict, Iterable, NamedTuple, Optional, Tuple, Union

import numpy as np

from . import _core
from ._arrays import Gpu, input_view
from ._errors import OptionError
from ._libraries import libraries
from ._options import Options, text_of, texts_of, values_of
from ._rig import Geometry, Rig, core_rig
from ._scan import Ground, Scan, ground_of, scan_of
from ._verdict import Verdict

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._arrays import Array

# Each output's dtype, if it is an array, in the order of the library's flags.
OUTPUTS = (
    ("disparity", "i2"),
    ("confidence", "u1"),
    ("left", "u1"),
    ("right", "u1"),
    ("depth_m", "f4"),
    ("depth_mm", "u2"),
    ("points", "f4"),
    ("dsi", "u1"),
    ("overlay", "u1"),
    ("ground", ""),
    ("scan", ""),
    ("colour", "u1"),
)
FLAGS = {name: 1 << bit for bit, (name, _) in enumerate(OUTPUTS)}
ORIGINS = ("camera", "video", "stills")  # In the library's order.


class Health(NamedTuple):
    """What the latest check found. Its figures are 0 unless `evidence` is "enough"."""

    evidence: str  # Or "too_small", "too_flat" or "unrelated".
    row_offset_px: float  # How much lower a point lies in the right image than in the left.
    least_disparity: int
    greatest_disparity: int
    outside_share: float  # Of the scene, outside the search: 0 to 1.
    min_disparity: int  # This and the next are a range that would do.
    disparities: int
    warnings: Dict[str, str]  # By kind: unrelated, row_offset, uneven_rows, swapped, range or yaw.
    age: int  # How many pairs ago the checked pair was.


class Correction(NamedTuple):
    """How self-calibration has found the rig to differ from its calibration. All is 0 if sound."""

    rows_px: float  # How far apart the rows would be without it, as a root mean square.
    pitch_rad: float  # The right camera has turned up
    roll_rad: float  # and clockwise as seen from behind it.
    yaw_rad: float  # The rows are bent as by this turn to the right. Only they are mended.
    left_roll_rad: float
    shift_px: float  # The right camera's principal point has moved down.
    scale: float  # Its image has grown in height: 0.01 is 1 %.


class Frame(NamedTuple):
    """The results of one pair. The outputs are None unless asked for, and images are read-only."""

    time_ns: int
    geometry: Geometry  # Without a rig, it holds only the size.
    health: Optional[Health]
    notices: Tuple[str, ...]  # Sentences to show to the user. Each comes once.
    left_camera: str  # "working", "frozen", "stalled", "dark" or "duplicate".
    right_camera: str
    camera_fault: str  # Empty if both work. If not, it says why no pixel has depth.
    capture_time_ns: int
    depth_geometry: Geometry  # Of depth_m, depth_mm and points, which `decimate` makes smaller.
    min_disparity: int  # This and the next are the search, which the depth limits may choose.
    disparities: int
    correction: Correction
    rig: Optional[Rig]  # With that correction. It is None unless the pipeline was given a Rig.
    verdict: Verdict
    disparity: "Optional[NDArray[np.int16]]" = None
    confidence: "Optional[NDArray[np.uint8]]" = None
    left: "Optional[NDArray[np.uint8]]" = None  # Grey and rectified.
    right: "Optional[NDArray[np.uint8]]" = None
    depth_m: "Optional[NDArray[np.float32]]" = None
    depth_mm: "Optional[NDArray[np.uint16]]" = None
    points: "Optional[NDArray[np.float32]]" = None
    dsi: "Optional[NDArray[np.uint8]]" = None  # The census costs, as [y][x][d].
    overlay: "Optional[NDArray[np.uint8]]" = None  # The map in colour over the left image, as BGR.
    ground: Optional[Ground] = None  # Asking for the scan brings it too.
    scan: Optional[Scan] = None  # None also while a camera is at fault.
    colour: "Optional[NDArray[np.uint8]]" = None  # The rectified left image, as BGR.


def flags_of(outputs: Union[str, Iterable[str]]) -> int:
    flags = 0
    for name in [outputs] if isinstance(outputs, str) else outputs:
        if name not in FLAGS:
            raise OptionError(f"{name!r} is not an output; the outputs are {', '.join(FLAGS)}")
        flags |= FLAGS[name]
    return flags


def frame_of(frame: _core.Frame) -> Frame:
    outputs: Dict[str, Any] = {"ground": ground_of(frame), "scan": scan_of(frame)}
    for name, (address, shape) in frame.arrays().items():
        typestr = np.dtype(dict(OUTPUTS)[name]).str
        layout = {"version": 3, "shape": tuple(shape), "typestr": typestr, "data": (address, True)}
        # NumPy keeps this object, and so the frame's pixels, for as long as the array lives.
        outputs[name] = np.asarray(SimpleNamespace(__array_interface__=layout, owner=frame))
    if "overlay" in outputs and frame.shows_scan():
        libraries("show_scan").draw_scan(frame)
    found = frame.health()
    health = Health(*found) if found else None
    geometry, notices = Geometry(*frame.geometry()), tuple(frame.notices())
    left, right, fault = frame.cameras()
    time_ns, capture_time_ns = frame.times()
    facts = time_ns, geometry, health, notices, left, right, fault, capture_time_ns
    correction, cameras = Correction(*frame.correction()), frame.rig()
    rig = Rig(cameras) if cameras is not None else None
    depth_geometry = Geometry(*frame.depth_geometry())
    verdict = Verdict(*frame.verdict())
    return Frame(*facts, depth_geometry, *frame.search(), correction, rig, verdict, **outputs)


class Pipeline:
    """Rectifies and matches pairs, watches their health, and makes the outputs asked for.

    `rig` is as for Matcher. `settings` are any keys of a settings file, and override `options`.
    With `live`, health is checked every two seconds on another thread, and self-calibration is on;
    without, the same pairs always give the same Frames. Threads that share a pipeline take turns.
    """

    def __init__(
        self,
        options: Options = Options(),
        rig: Union[Rig, Geometry, None] = None,
        *,
        live: bool = False,
        **settings: Any,
    ) -> None:
        self._pipeline = _core.Pipeline(texts_of(options, settings), live)
        self._note_settings()
        self._lock = threading.Lock()
        self._in_flight: Deque[Tuple[int, Any]] = deque()  # The outputs' flags, and the images.
        self._page: Any = None  # A WebPage attaches itself here.
        self.set_rig(rig)

    @property
    def settings(self) -> Dict[str, Any]:
        """Every setting as it was given, with the backend that "auto" chose. It never waits."""
        return dict(self._settings)

    @property
    def in_flight(self) -> int:
        """How many pairs were submitted and not yet received."""
        return len(self._in_flight)

    def set_rig(self, rig: Union[Rig, Geometry, None]) -> None:
        """The next pairs are of this rig, and all that was learnt of the last one is forgotten."""
        with self._lock:
            self._rig = core_rig(rig)
            self._pipeline.set_rig(self._rig)
            self._watched = 0  # What viewers may ask of this rig is known after its first Frame.

    def set_greatest_disparity(self, disparity: int) -> None:
        """An automatic range ends here at the latest. A .png map holds 255."""
        with self._lock:
            self._pipeline.set_greatest_disparity(disparity)

    def change(self, **settings: Any) -> None:
        """Takes effect with the next pair. If it raises, the earlier settings stay."""
        texts = {name: text_of(name, value) for name, value in settings.items()}
        with self._lock:
            self._pipeline.set_settings({**self._pipeline.settings(), **texts})
            if self._page:
                self._page.show_settings(self._pipeline.settings())
            self._note_settings()

    def process(
        self,
        left: "Array",
        right: "Array",
        outputs: Union[str, Iterable[str]] = "disparity",
        *,
        time_ns: int = 0,
        capture_time_ns: int = 0,
        after_cut: bool = False,
        origin: str = "camera",
        colour_order: str = "bgr",
    ) -> Frame:
        """Waits for the `outputs` of a pair, named as Frame's fields are.

        The images and the arrays are as for Matcher.compute. The temporal filter starts afresh
        `after_cut`, or if `time_ns` goes back, or forward by more than a second.
        `capture_time_ns` is passed on to the Frame. With `origin` "video" the whole pair may
        repeat without being taken for a stall, and with "stills" either image may. A "video"
        waits for self-calibration, so that every replay gives the same maps.
        """
        flags, times = flags_of(outputs), (time_ns, capture_time_ns)
        pair, _images = self._timed(left, right, times, after_cut, origin, colour_order)
        return self._process(pair, flags)

    def submit(
        self,
        left: "Array",
        right: "Array",
        outputs: Union[str, Iterable[str]] = "disparity",
        *,
        time_ns: int = 0,
        capture_time_ns: int = 0,
        after_cut: bool = False,
        origin: str = "camera",
        colour_order: str = "bgr",
    ) -> None:
        """The first half of `process`. With two pairs in flight, a GPU copies one as it matches the
        other. There may be four. Arrays on the GPU must not change until their Frame is received.
        """
        flags, times = flags_of(outputs), (time_ns, capture_time_ns)
        pair, images = self._timed(left, right, times, after_cut, origin, colour_order)
        with self._lock:
            self._in_flight.append((flags, images))  # A Ctrl-C comes only after the next call.
            try:
                self._pipeline.submit(pair, flags, self._watched)
            except Exception:
                self._in_flight.pop()
                raise

    def receive(self) -> Frame:
        """The second half: waits for the Frame of the oldest pair in flight."""
        with self._lock:
            flags, _images = self._in_flight.popleft() if self._in_flight else (0, None)
            frame, whole = self._pipeline.receive(flags)
            self._show(whole)
        return frame_of(frame)

    def finish(self) -> Tuple[str, ...]:
        """After the last pair: waits for a health check, and returns the notices that are left."""
        with self._lock:
            return tuple(self._pipeline.finish())

    def _note_settings(self) -> None:
        self._settings = values_of(self._pipeline.settings())
        self._gpu = Gpu(self._settings["backend"])

    def _timed(
        self,
        left: "Array",
        right: "Array",
        times_ns: Tuple[int, int],
        after_cut: bool,
        origin: str,
        colour_order: str,
    ) -> Tuple[_core.Pair, Any]:
        """The pair, and what keeps its pixels alive."""
        if origin not in ORIGINS:
            raise OptionError(f"origin is {origin!r}, but must be one of {', '.join(ORIGINS)}")
        pair = [input_view("left", left, colour_order), input_view("right", right, colour_order)]
        images = [(view.pixels(), pixel_format) for view, pixel_format in pair]
        self._gpu.wait_for([view for view, _ in pair])
        return _core.Pair(images[0], images[1], *times_ns, after_cut, ORIGINS.index(origin)), pair

    def _process(self, pair: _core.Pair, flags: int) -> Frame:
        with self._lock:
            frame, whole = self._pipeline.process(pair, flags, self._watched)
            self._show(whole)
        return frame_of(frame)

    def _show(self, whole: _core.Frame) -> None:
        if self._page:
            self._page.show(whole)
        self._watched = self._page.outputs() if self._page else 0
