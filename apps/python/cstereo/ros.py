"""From ROS's messages to a Pipeline. It imports no ROS, and takes rospy's, rclpy's and rosbags'."""

from collections import deque
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Deque, Iterable, List, NamedTuple, Optional, Tuple, Union

import numpy as np

from ._errors import Error
from ._libraries import libraries
from ._pipeline import Frame, Pipeline
from ._rig import Rig

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["MessageMatcher", "Pair", "Pairing", "image_of", "stamp_ns"]


def stamp_ns(message: Any) -> int:
    """The time in a message's header."""
    stamp = message.header.stamp
    parts = (stamp.sec, stamp.nanosec) if hasattr(stamp, "sec") else (stamp.secs, stamp.nsecs)
    return int(parts[0]) * 10**9 + int(parts[1])


def image_of(message: Any, topic: str = "the image") -> "NDArray[Any]":
    """An Image or a CompressedImage as a read-only array (height, width, channels), grey or BGR."""
    io, data = libraries("cstereo.ros"), np.frombuffer(message.data, np.uint8)
    if hasattr(message, "format"):
        decoded = io.decode_compressed(topic, data.tobytes(), message.format)
    else:
        layout = message.width, message.height, message.step, message.encoding
        decoded = io.decode_raw(topic, data, *layout, bool(message.is_bigendian))
    address, shape, strides = decoded.layout()
    interface = {"version": 3, "shape": shape, "strides": strides, "data": (address, True)}
    interface["typestr"] = np.dtype(f"u{strides[2]}").str
    return np.asarray(SimpleNamespace(__array_interface__=interface, owners=(decoded, data)))


class Pair(NamedTuple):
    """Two images that belong together, and the latest CameraInfo of each camera."""

    left: Any
    right: Any
    left_info: Any
    right_info: Any

    def images(self) -> "List[NDArray[Any]]":
        """The left and the right one, decoded."""
        return [image_of(self.left, "the left image"), image_of(self.right, "the right image")]


class Pairing:
    """Pairs the images of two cameras by their stamps, which must be equal unless `approximate`.

    Then each image goes with the other camera's nearest, if they differ by no more than 0.55 of the
    time between frames, which free-running cameras always meet. Up to `queue_size` images of each
    camera wait for their partners. A side is 0 for left and 1 for right.
    """

    def __init__(self, approximate: bool = False, queue_size: int = 5) -> None:
        self.unpaired = 0
        """The images that were dropped, or are still waiting, for want of a partner."""
        self._approximate = approximate
        self._waiting: List[Deque[Tuple[int, Any]]] = [deque(maxlen=queue_size) for _ in range(2)]
        self.infos: List[Any] = [None, None]
        self._last_ns: List[Optional[int]] = [None, None]
        self._steps_ns: Deque[int] = deque(maxlen=32)

    def add_info(self, side: int, info: Any) -> None:
        self.infos[side] = info

    def add_image(self, side: int, image: Any) -> List[Pair]:
        """The pairs that this image completes, oldest first. An info that has not come is None."""
        time_ns, last_ns = stamp_ns(image), self._last_ns[side]
        if last_ns is not None and time_ns < last_ns:  # As when a bag is played again.
            self._waiting[side].clear()
        elif last_ns is not None and time_ns > last_ns:
            self._steps_ns.append(time_ns - last_ns)
        self._last_ns[side] = time_ns
        self._waiting[side].append((time_ns, image))
        self.unpaired += 1
        return list(iter(self._take, None))

    def _take(self) -> Optional[Pair]:
        lefts, rights = self._waiting
        steps_ns = sorted(self._steps_ns) or [0]
        # The lower quartile is the period even if frames are lost, or come in bursts.
        limit_ns = 0.55 * steps_ns[len(steps_ns) // 4] if self._approximate else 0
        candidates = [
            (abs(left[0] - right[0]), i, j)
            for i, left in enumerate(lefts)
            for j, right in enumerate(rights)
            if abs(left[0] - right[0]) <= limit_ns
        ]
        if not candidates:
            return None
        _, i, j = min(candidates, key=lambda found: (found[1], found[0]))
        pair = Pair(lefts[i][1], rights[j][1], *self.infos)
        for queue, index in (lefts, i), (rights, j):
            for _ in range(index + 1):
                queue.popleft()
        self.unpaired -= 2
        return pair


def _fields_of(info: Any) -> Tuple[Any, ...]:
    roi = info.roi
    whole = [info.width, info.height, info.binning_x, info.binning_y]
    whole += [roi.x_offset, roi.y_offset, roi.width, roi.height]
    names = "dkrp" if hasattr(info, "k") else "DKRP"
    numbers = [np.array(getattr(info, name), float).tobytes() for name in names]
    words = info.distortion_model, info.header.frame_id
    return (tuple(min(int(n), 2**31 - 1) for n in whole), *words, *numbers)


class MessageMatcher:
    """Gives a pipeline its pairs, and a new rig whenever their CameraInfos change.

    With `rectified`, the images have been rectified by those CameraInfos already.
    """

    def __init__(self, pipeline: Pipeline, rectified: bool = False) -> None:
        self._pipeline = pipeline
        self._rectified = rectified
        self._cameras: List[Tuple[Any, ...]] = []
        self._size = [0, 0]
        self._notes: Tuple[str, ...] = ()

    def process(
        self,
        pair: Pair,
        outputs: Union[str, Iterable[str]],
        images: "Optional[List[NDArray[Any]]]" = None,
        **keywords: Any,
    ) -> Frame:
        """As Pipeline.process. Both of the Frame's times are the left image's stamp.

        `images` are those of the pair, if another thread has decoded them already.
        """
        self._calibrate(pair)
        images = images or pair.images()
        for side, image in zip(["left", "right"], images):
            height, width = image.shape[:2]
            if [width, height] != self._size:
                wanted = "x".join(map(str, self._size))
                raise Error(
                    f"the {side} image is {width}x{height}, but its camera_info is for {wanted}"
                )
        keywords["time_ns"] = keywords["capture_time_ns"] = stamp_ns(pair.left)
        frame = self._pipeline.process(images[0], images[1], outputs, **keywords)
        notes, self._notes = self._notes, ()
        return frame._replace(notices=notes + frame.notices)

    def _calibrate(self, pair: Pair) -> None:
        for side, info in ("left", pair.left_info), ("right", pair.right_info):
            if info is None:
                raise Error(f"no camera_info of the {side} camera has come")
        # The numbers are compared as bytes, so that a NaN equals itself.
        cameras = [_fields_of(pair.left_info), _fields_of(pair.right_info)]
        if cameras == self._cameras:
            return
        fields = [(*c[:3], *(np.frombuffer(n).tolist() for n in c[3:])) for c in cameras]
        rig = libraries("cstereo.ros").rig_of_messages(*fields, self._rectified)
        self._pipeline.set_rig(Rig(rig))
        self._cameras, self._size = cameras, rig.sizes()[0]
        self._notes = tuple(f"camera_info: {note}" for note in rig.notes())
