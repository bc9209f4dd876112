"""The topics that are made of a Frame. Each is computed only while someone subscribes to it."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Callable, List, NamedTuple, Optional

from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, Image, LaserScan, PointCloud2
from stereo_msgs.msg import DisparityImage
from tf2_msgs.msg import TFMessage

import cstereo

from .images import camera_info_of, cloud_of, disparity_of, image_of
from .inputs import qos
from .navigation import Navigation
from .parameters import Parameters

Maker = Callable[[Any, Any], Any]  # From a Frame and a header to a message, or to None.


class Topic(NamedTuple):
    publisher: Any
    needs: List[str]
    make: Maker
    urgent: bool  # A robot waits for it, and it is small.


class Outputs:
    def __init__(self, node: Any, pipeline: cstereo.Pipeline, parameters: Parameters) -> None:
        self._topics: List[Topic] = []
        self._thread = ThreadPoolExecutor(1)
        self._publishing: "Optional[Future[None]]" = None
        own = parameters.own

        def add(kind: Any, name: str, needs: List[str], make: Maker, depth: int = 1) -> None:
            """Reliable, as stereo_image_proc's are, which suits a best-effort subscriber too."""
            publisher = node.create_publisher(kind, name, **qos(QoSProfile(depth=depth)))
            self._topics.append(Topic(publisher, needs, make, kind in (TFMessage, LaserScan)))

        def add_image(name: str, output: str) -> None:
            add(Image, name, [output], lambda f, header: image_of(getattr(f, output), header))

        def add_camera(name: str, geometry: str, right: bool = False) -> None:
            add(CameraInfo, name, [], lambda f, h: camera_info_of(getattr(f, geometry), h, right))

        # /tf always has a subscriber, so it asks for nothing, and comes with others' scans.
        navigation = Navigation(pipeline, own["scan_frame_id"])
        if own["publish_tf"]:
            add(TFMessage, "/tf", [], navigation.transforms, depth=100)
        add(LaserScan, "scan", ["scan"], navigation.scan)
        add(LaserScan, "scan_clear", ["scan"], navigation.scan_clear)
        add(PointCloud2, "obstacles", ["scan", "points"], navigation.obstacles)

        add(
            DisparityImage,
            "disparity",
            ["disparity"],
            lambda f, header: disparity_of(f, header, pipeline.settings),
        )
        add(PointCloud2, "points2", ["points"], lambda f, header: cloud_of(f.points, header))
        add_image("depth/image", "depth_m")
        add_image("depth/image_raw", "depth_mm")
        add_camera("depth/camera_info", "depth_geometry")
        add_image("confidence", "confidence")
        if own["source"] or not own["rectified"]:
            add_image("left/image_rect", "left")
            add_image("right/image_rect", "right")
            add_image("left/image_rect_color", "colour")
        if own["source"]:
            add_camera("left/camera_info", "geometry")
            add_camera("right/camera_info", "geometry", right=True)

    def wanted(self) -> List[Topic]:
        return [topic for topic in self._topics if topic.publisher.get_subscription_count() > 0]

    def publish(self, topics: List[Topic], frame: cstereo.Frame, header: Any) -> None:
        """All but the urgent ones go on another thread, while the next pair is matched."""
        send([topic for topic in topics if topic.urgent], frame, header)
        self._wait()
        others = [topic for topic in topics if not topic.urgent]
        self._publishing = self._thread.submit(send, others, frame, header) if others else None

    def close(self) -> None:
        self._thread.shutdown()
        self._wait()

    def _wait(self) -> None:
        if self._publishing:
            self._publishing.result()


def send(topics: List[Topic], frame: cstereo.Frame, header: Any) -> None:
    for topic in topics:
        message = topic.make(frame, header)
        if message is not None:
            topic.publisher.publish(message)
