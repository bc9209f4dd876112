"""A camera, a stream, a video or a recording, as an iterator of Frames."""

import logging
import time
from typing import Callable, Iterable, NamedTuple, Optional, Tuple, Union

from ._errors import Error
from ._libraries import FileName, encoded, libraries
from ._pipeline import Frame, Pipeline, flags_of

POLL_S = 0.1  # Python sees a Ctrl-C only between two waits.


class CameraCounts(NamedTuple):
    dropped: int  # Live pairs that were not read while they were the newest.
    unpaired: int  # Frames of one source for which the other had no partner.
    reconnections: int
    damaged: int  # Frames of which part was lost.


class Camera:
    """Feeds a pipeline from a source, or from a left and a right one, and gives its Frames.

        for frame in Camera(pipeline, "/dev/video0", outputs=["depth_m"]): ...

    The sources and the keywords are those of `cstereo live`. A live source gives its newest pair,
    and is reconnected when it fails. A file gives every pair, and then the iteration ends.
    `on_notice` is told of each fault and recovery; by default they are logged as warnings.
    One thread may use a camera at a time.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        *sources: FileName,
        outputs: Union[str, Iterable[str]] = "disparity",
        layout: str = "side-by-side",
        views: Tuple[int, int, int, int, int, int] = (0, 0, 0, 0, 0, 0),
        swap: bool = False,
        camera_size: Tuple[int, int] = (0, 0),
        camera_fps: int = 0,
        sensor_mode: int = -1,
        flip: str = "",
        exposure_ms: float = 0.0,
        gain: float = 0.0,
        max_skew_ms: float = 0.0,
        stall_s: float = 3.0,
        give_up_s: float = 0.0,
        paced: bool = False,
        loop: bool = False,
        on_notice: Callable[[str], object] = logging.getLogger("cstereo").warning,
    ) -> None:
        if not isinstance(pipeline, Pipeline):
            raise TypeError(f"pipeline is of type {type(pipeline).__name__}, not a Pipeline")
        self._pipeline = pipeline
        self._flags = flags_of(outputs)
        self._on_notice = on_notice
        self._source = libraries("Camera").Source(
            [encoded(source) for source in sources],
            (
                layout,
                camera_size,
                camera_fps,
                ",".join(map(str, views)) if any(views) else "",
                swap,
            ),
            (sensor_mode, flip, exposure_ms, gain),
            (max_skew_ms, stall_s, give_up_s, paced, loop),
            pipeline._rig.sizes() if pipeline._rig else [],
            not pipeline.settings["health_check"],
        )
        self._closed = False
        self._counts = CameraCounts(0, 0, 0, 0)
        self._live = False

    @property
    def counts(self) -> CameraCounts:
        """Of what was lost, up to the last read."""
        return self._counts

    @property
    def live(self) -> bool:
        """Whether the source runs in real time. It is known once a Frame has come."""
        return self._live

    @property
    def ended(self) -> bool:
        return self._closed or bool(self._source.ended())

    def read(
        self, outputs: Union[str, Iterable[str], None] = None, timeout_s: float = float("inf")
    ) -> Optional[Frame]:
        """The next Frame; or None, if the source has `ended` or no pair comes in time."""
        if self._closed:
            raise Error("the camera is closed")
        flags = self._flags if outputs is None else flags_of(outputs)
        deadline = time.monotonic() + timeout_s
        while not self.ended:
            wait_s = min(POLL_S, max(deadline - time.monotonic(), 0))
            try:
                pair = self._source.read(round(1000 * wait_s))
            finally:
                self._counts, self._live = CameraCounts(*self._source.counts()), self._source.live()
                for notice in self._source.take_notices():
                    self._on_notice(notice)
            if pair is not None:
                return self._pipeline._process(pair, flags)
            if time.monotonic() >= deadline:
                break
        return None

    def close(self) -> None:
        """Lets go of the source. So do the end of a `with` block, and of the last reference."""
        self._closed = True
        self._source.close()

    def __iter__(self) -> "Camera":
        return self

    def __next__(self) -> Frame:
        frame = None if self.ended else self.read()
        if frame is None:
            raise StopIteration
        return frame

    def __enter__(self) -> "Camera":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
