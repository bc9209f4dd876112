"""ros_client.py ORDER: plays pairs to a ROS node, counts its answers, and writes cost.json.

It runs in ROS's own Python. It leaves the answers serialised, so as to take little of the CPU.
"""

from __future__ import annotations

import array
import itertools
import json
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, LaserScan, PointCloud2

PATIENCE_S = 30
TYPES = {"points2": PointCloud2, "obstacles": PointCloud2, "scan": LaserScan}


class Ros1:
    def __init__(self) -> None:
        import rospy

        self._rospy = rospy
        rospy.init_node("client", disable_signals=True)

    def publisher(self, kind: Any, topic: str) -> Any:
        return self._rospy.Publisher(topic, kind, queue_size=2, tcp_nodelay=True)

    def subscribe(self, topic: str, heard: Callable[[], None]) -> None:
        self._rospy.Subscriber(topic, self._rospy.AnyMsg, lambda _: heard(), buff_size=2**22)

    def info(self, fields: dict[str, Any]) -> Any:
        return CameraInfo(**{k.upper() if len(k) == 1 else k: v for k, v in fields.items()})

    def data(self, pixels: bytes) -> Any:
        return pixels

    def now(self) -> Any:
        return self._rospy.Time.now()

    def close(self) -> None:
        self._rospy.signal_shutdown("done")


class Ros2:
    def __init__(self) -> None:
        import rclpy

        self._rclpy = rclpy
        rclpy.init()
        self._node = rclpy.create_node("client")
        self._open = True
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()

    def _spin(self) -> None:
        while self._open:
            self._rclpy.spin_once(self._node, timeout_sec=0.1)

    def publisher(self, kind: Any, topic: str) -> Any:
        return self._node.create_publisher(kind, topic, self._rclpy.qos.qos_profile_sensor_data)

    def subscribe(self, topic: str, heard: Callable[[], None]) -> None:
        self._node.create_subscription(
            TYPES.get(topic, Image), topic, lambda _: heard(), 5, raw=True
        )

    def info(self, fields: dict[str, Any]) -> Any:
        return CameraInfo(**fields)

    def data(self, pixels: bytes) -> Any:
        return array.array("B", pixels)

    def now(self) -> Any:
        return self._node.get_clock().now().to_msg()

    def close(self) -> None:
        self._open = False
        self._thread.join()
        self._node.destroy_node()
        self._rclpy.shutdown()


def cpu_s_of(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(ros: Ros1 | Ros2, order: dict[str, Any]) -> list[float]:
    infos = [ros.info(fields) for fields in order["infos"]]
    height, width = infos[0].height, infos[0].width
    layout = {"height": height, "width": width, "step": width, "encoding": "mono8"}
    frames = (np.fromfile(path, np.uint8).reshape(height, 2, width) for path in order["frames"])
    pairs = itertools.cycle(
        [Image(data=ros.data(frame[:, side].tobytes()), **layout) for side in range(2)]
        for frame in frames
    )
    publishers = [
        ros.publisher(kind, f"{side}/{name}")
        for name, kind in [("camera_info", CameraInfo), ("image_raw", Image)]
        for side in ["left", "right"]
    ]
    heard: Counter[str] = Counter()
    for topic in order["topics"]:
        ros.subscribe(topic, lambda topic=topic: heard.update([topic]))  # type: ignore[misc]

    def play(seconds: float) -> list[float]:
        """Gives the time, the node's CPU time and the count of whole answers, all at its end."""
        due_s = time.monotonic()
        end_s = due_s + seconds
        while due_s < end_s:
            stamp = ros.now()
            for publisher, message in zip(publishers, infos + next(pairs)):
                message.header.stamp = stamp
                publisher.publish(message)
            due_s = max(due_s + order["period_s"], time.monotonic())
            time.sleep(max(due_s - time.monotonic(), 0))
        answers = min(heard[topic] for topic in order["topics"])
        return [time.monotonic(), cpu_s_of(order["node"]), answers]

    limit_s = time.monotonic() + PATIENCE_S
    while play(0.1)[2] == 0:
        if time.monotonic() > limit_s:
            sys.exit("the node does not answer")
    before = play(order["seconds"] / 4)
    return [end - start for start, end in zip(before, play(order["seconds"]))]


def main() -> None:
    ros: Ros1 | Ros2 = Ros1() if os.environ["ROS_VERSION"] == "1" else Ros2()
    try:
        Path("cost.json").write_text(json.dumps(measure(ros, json.loads(sys.argv[1]))))
    finally:
        ros.close()


if __name__ == "__main__":
    main()
