"""scripts/check-ros2 runs these tests, and names the node that colcon built in $CSTEREO_NODE."""

import collections
import itertools
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, LaserScan, PointCloud2
from stereo_msgs.msg import DisparityImage
from tf2_msgs.msg import TFMessage

PATIENCE_S = 60
TYPES = {
    "disparity": DisparityImage,
    "points2": PointCloud2,
    "obstacles": PointCloud2,
    "depth/camera_info": CameraInfo,
    "left/camera_info": CameraInfo,
    "right/camera_info": CameraInfo,
    "scan": LaserScan,
    "scan_clear": LaserScan,
}
numbers = itertools.count()


@pytest.fixture(scope="session")
def tester(tmp_path_factory):
    for name in [name for name in os.environ if name.startswith(("ROS_", "FASTDDS", "FASTRTPS"))]:
        del os.environ[name]
    os.environ.update(
        RMW_IMPLEMENTATION="rmw_fastrtps_cpp",
        FASTDDS_DEFAULT_PROFILES_FILE=str(Path(__file__).with_name("loopback.xml")),
        ROS_AUTOMATIC_DISCOVERY_RANGE="SYSTEM_DEFAULT",  # Or ROS adds transports to the profile's.
        ROS_DOMAIN_ID=str(1 + os.getpid() % 100),
        ROS_PYTHON_CHECK_FIELDS="1",
        ROS_HOME=str(tmp_path_factory.mktemp("ros")),
    )
    rclpy.init()
    yield rclpy.create_node("tester")
    rclpy.shutdown()


class Node:
    """The node's process in a fresh namespace, with publishers for its inputs."""

    def __init__(self, tester, folder, parameters):
        self.tester, self.space = tester, f"/stereo{os.getpid()}_{next(numbers)}"
        self.name = f"{self.space}/stereo_image_proc"
        file, self.log_path = folder / f"{self.space[1:]}.yaml", folder / f"{self.space[1:]}.log"
        text = yaml.dump({"/**": {"ros__parameters": {"backend": "cpu", **parameters}}})
        file.write_text(text.replace("SPACE", self.space))
        words = ["--ros-args", "-r", f"__ns:={self.space}", "--params-file", file]
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                [os.environ["CSTEREO_NODE"], *words], stdout=log, stderr=log
            )
        image = "image_rect" if parameters.get("rectified") else "image_raw"
        self.inputs = [
            tester.create_publisher(kind, f"{self.space}/{side}/{name}", qos_profile_sensor_data)
            for name, kind in [("camera_info", CameraInfo), (image, Image)]
            for side in ["left", "right"]
        ]
        self.newest, self.topics, self.pairs_sent = {}, [], 0
        self.statuses = collections.deque(maxlen=1)
        tester.create_subscription(DiagnosticArray, "/diagnostics", self._note_status, 10)
        self.transforms = []
        tester.create_subscription(
            TFMessage, "/tf", lambda message: self.transforms.extend(message.transforms), 100
        )

    def _note_status(self, message):
        self.statuses += [status for status in message.status if status.name.startswith(self.name)]

    @property
    def log(self):
        return self.log_path.read_text()

    def until(self, condition, step=lambda: None):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline and self.process.poll() is None, self.log
            step()
            pause = time.monotonic() + 0.05
            while time.monotonic() < pause:
                rclpy.spin_once(self.tester, timeout_sec=0.01)

    def listen(self, *topics, qos=1):
        """By default it asks for reliable delivery, as RViz does."""
        self.topics += topics
        for topic in topics:

            def keep(message, *, topic=topic):
                self.newest[topic] = message

            self.tester.create_subscription(
                TYPES.get(topic, Image), f"{self.space}/{topic}", keep, qos
            )

    def send(self, infos, images, right_lag_ns=0):
        """Their stamps are a tenth of a second later each time."""
        self.pairs_sent += 1
        for index, message in enumerate([*infos, *images]):
            stamp = message.header.stamp
            stamp.sec, stamp.nanosec = divmod(
                self.pairs_sent * 10**8 + index % 2 * right_lag_ns, 10**9
            )
            message.header.frame_id = ["left_optical", "right_optical"][index % 2]
            self.inputs[index].publish(message)

    def answer(self, *pair):
        """Sends the pair until every topic has answered it, as best-effort images may be lost."""
        before = divmod(self.pairs_sent * 10**8, 10**9)

        def is_new(topic):
            stamp = self.newest[topic].header.stamp if topic in self.newest else None
            return stamp and (stamp.sec, stamp.nanosec) > before

        self.until(lambda: all(map(is_new, self.topics)), lambda: self.send(*pair))
        return dict(self.newest)

    def status(self, text, *pair):
        """Sends the pair, if there is one, until the diagnostics have this text."""
        self.statuses.clear()
        self.until(
            lambda: any(text in status.message for status in self.statuses),
            lambda: pair and self.send(*pair),
        )
        status = self.statuses[0]
        return status.level, {pair.key: pair.value for pair in status.values}

    def _call(self, kind, service, **fields):
        client = self.tester.create_client(kind, f"{self.name}/{service}")
        self.until(client.service_is_ready)
        reply = client.call_async(kind.Request(**fields))
        self.until(reply.done)
        return reply.result()

    def set(self, name, value):
        """Returns why it was refused, or nothing."""
        change = Parameter(name, value=value).to_parameter_msg()
        result = self._call(SetParameters, "set_parameters", parameters=[change]).results[0]
        return None if result.successful else result.reason

    def get(self, name):
        return parameter_value_to_python(
            self._call(GetParameters, "get_parameters", names=[name]).values[0]
        )

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()


@pytest.fixture
def start(tester, tmp_path):
    nodes = []

    def start_node(**parameters):
        nodes.append(Node(tester, tmp_path, parameters))
        return nodes[-1]

    yield start_node
    for node in nodes:
        node.stop()
        assert "Traceback" not in node.log, node.log
