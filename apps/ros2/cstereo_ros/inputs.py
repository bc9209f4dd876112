"""The two ways in which the node gets its pairs. Each gives a Frame with its header."""

import copy
import threading
from functools import partial
from typing import Any, Dict, List, Optional, Tuple

from rclpy.qos import qos_profile_sensor_data
from rclpy.qos_overriding_options import QoSOverridingOptions
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

import cstereo
from cstereo.ros import MessageMatcher, Pair, Pairing

from .parameters import Parameters

WAIT_S = 0.1  # Then the node looks whether it should stop.
UNPAIRED_WARNING = 30

Stamped = Tuple[cstereo.Frame, Any]


def qos(profile: Any = qos_profile_sensor_data) -> Dict[str, Any]:
    """rclpy writes a topic's overrides into its profile, so each topic needs its own."""
    return {
        "qos_profile": copy.copy(profile),
        "qos_overriding_options": QoSOverridingOptions.with_default_policies(),
    }


class BadPair(Exception):
    """The next pair may be good."""


class TopicInput:
    """Keeps only the newest pair, so a slow matcher adds no delay."""

    def __init__(self, node: Any, pipeline: cstereo.Pipeline, parameters: Parameters) -> None:
        own = parameters.own
        self.name = node.get_namespace()
        self.ended = False
        self._node = node
        self._pairing = Pairing(own["approximate_sync"], own["queue_size"])
        self._matcher = MessageMatcher(pipeline, own["rectified"])
        self._arrived = threading.Condition()
        self._newest: Optional[Pair] = None
        self._dropped = self._since_pair = 0
        for side, name in enumerate(["left", "right"]):
            image = f"{name}/image_rect" if own["rectified"] else f"{name}/image_raw"
            add_image = partial(self._add_image, 1 - side if parameters.camera["swap"] else side)
            node.create_subscription(Image, image, add_image, **qos())
            add_info = partial(self._pairing.add_info, side)
            node.create_subscription(CameraInfo, f"{name}/camera_info", add_info, **qos())

    def _add_image(self, side: int, image: Any) -> None:
        self._since_pair += 1
        for pair in self._pairing.add_image(side, image):
            self._since_pair = 0
            with self._arrived:
                self._dropped += self._newest is not None
                self._newest = pair
                self._arrived.notify()
        if self._since_pair == UNPAIRED_WARNING:
            self._node.get_logger().warning(
                f"{UNPAIRED_WARNING} images came without a partner of the same time; if both "
                "cameras publish but their stamps differ, set approximate_sync"
            )

    def read(self, outputs: List[str]) -> Optional[Stamped]:
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest, WAIT_S)
            pair, self._newest = self._newest, None
        if pair is None:
            return None
        # A camera_info often follows its image.
        pair = Pair(pair.left, pair.right, *self._pairing.infos)
        try:
            frame = self._matcher.process(pair, outputs)
        except cstereo.CudaError:
            raise
        except cstereo.Error as error:
            raise BadPair(str(error)) from None
        frame_id = pair.left_info.header.frame_id or pair.left.header.frame_id
        return frame, Header(stamp=pair.left.header.stamp, frame_id=frame_id)

    def losses(self) -> Dict[str, int]:
        return {"dropped": self._dropped, "unpaired": self._pairing.unpaired}

    def close(self) -> None:
        """The subscriptions end with the node."""


class CameraInput:
    """No image passes through DDS. A file plays at its own rate."""

    def __init__(self, node: Any, pipeline: cstereo.Pipeline, parameters: Parameters) -> None:
        own = parameters.own
        if not own["calibration"] and not parameters.hints["focal_px"]:
            raise cstereo.OptionError("source needs calibration, the file of that camera's rig")
        files = [own[name] for name in ("calibration", "calibration_right") if own[name]]
        pipeline.set_rig(cstereo.read_rig(*files, **parameters.hints))
        self.name = self._frame_id = own["frame_id"]  # A source may hold a password.
        self._clock = node.get_clock()
        logger = node.get_logger()
        self._camera = cstereo.Camera(
            pipeline,
            *filter(None, [own["source"], own["source_right"]]),
            paced=True,
            on_notice=lambda text: logger.warning(text),  # rclpy tells its callers by their line.
            **parameters.camera,
        )

    @property
    def ended(self) -> bool:
        return self._camera.ended

    def read(self, outputs: List[str]) -> Optional[Stamped]:
        frame = self._camera.read(outputs, WAIT_S)
        if frame is None:
            return None
        # A recording's own times are too old for tf, and a simulator's clock is not the system's.
        on_system_clock = self._camera.live and not self._clock.ros_time_is_active
        stamp = Time(nanoseconds=frame.capture_time_ns) if on_system_clock else self._clock.now()
        return frame, Header(stamp=stamp.to_msg(), frame_id=self._frame_id)

    def losses(self) -> Dict[str, int]:
        return self._camera.counts._asdict()

    def close(self) -> None:
        self._camera.close()
