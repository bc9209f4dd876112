"""node_test.py BUILD_FOLDER: runs the node under a ROS master of its own, on loopback."""

from __future__ import annotations

import copy
import itertools
import os
import queue
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import rosgraph
import rospy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from sensor_msgs import point_cloud2
from sensor_msgs.msg import CameraInfo, Image, LaserScan, PointCloud2
from std_msgs.msg import String
from stereo_msgs.msg import DisparityImage

BUILD = Path(sys.argv.pop(1)).resolve()
WIDTH, HEIGHT, SHIFT = 160, 96, 7
FOCAL, BASELINE, OFFSET = 200.0, 0.1, 3.0
PATIENCE_S = 60
TYPES = {"disparity": DisparityImage, "points2": PointCloud2, "depth/camera_info": CameraInfo}
names = itertools.count()


def until(condition: Callable[[], Any]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def stop(process: subprocess.Popen[bytes]) -> None:
    process.send_signal(signal.SIGINT)
    try:
        process.wait(PATIENCE_S)
    finally:
        process.kill()


def setUpModule() -> None:
    home = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(home.cleanup)
    os.chdir(home.name)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    for name in [name for name in os.environ if name.startswith("ROS_")]:
        del os.environ[name]
    os.environ.update(
        ROS_MASTER_URI=f"http://127.0.0.1:{port}",
        ROS_IP="127.0.0.1",
        ROS_HOME=home.name,
        ROS_PACKAGE_PATH=str(BUILD / "share"),
        no_proxy="127.0.0.1",
    )
    unittest.addModuleCleanup(stop, subprocess.Popen(["rosmaster", "--core", "-p", str(port)]))
    until(rosgraph.is_master_online)
    rospy.init_node("tester", disable_signals=True)
    unittest.addModuleCleanup(rospy.signal_shutdown, "done")


def wall() -> list[Any]:
    """The RGB images of a wall SHIFT px apart."""
    scene = np.random.default_rng(1).integers(20, 235, (HEIGHT, WIDTH + SHIFT, 3), np.uint8)
    return [scene[:, :WIDTH], scene[:, SHIFT:]]


def image_of(pixels: Any, encoding: str, padding: int = 0) -> Any:
    rows = [row.tobytes() + bytes(padding) for row in pixels]
    return Image(
        height=len(rows),
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=pixels.dtype.byteorder == ">",
        step=len(rows[0]),
        data=b"".join(rows),
    )


def pixels_of(image: Any) -> Any:
    kind = {"32FC1": "<f4", "16UC1": "<u2"}.get(image.encoding, "u1")
    return np.frombuffer(image.data, kind).reshape(image.height, image.width, -1).squeeze()


def cameras(k1: float = 0) -> list[Any]:
    """The right principal point is OFFSET px further right than the left one."""
    return [
        CameraInfo(
            width=WIDTH,
            height=HEIGHT,
            distortion_model="plumb_bob",
            D=[k1, 0, 0, 0, 0],
            K=[FOCAL, 0, cx, 0, FOCAL, 48, 0, 0, 1],
            R=[1, 0, 0, 0, 1, 0, 0, 0, 1],
            P=[FOCAL, 0, cx, tx, 0, FOCAL, 48, 0, 0, 0, 1, 0],
        )
        for cx, tx in [(80, 0), (80 + OFFSET, -FOCAL * BASELINE)]
    ]


def read_pfm(path: str) -> Any:
    data = Path(path).read_bytes()[-4 * WIDTH * HEIGHT :]
    return np.frombuffer(data, "<f4").reshape(HEIGHT, WIDTH)[::-1]


class Rig:
    """A running node in a fresh namespace, with publishers for its inputs."""

    def __init__(self, test: unittest.TestCase, launch: bool = False, **parameters: Any):
        self.space = f"/stereo{next(names)}"
        self.log = Path(self.space[1:] + ".log")
        parameters = {"backend": "cpu", "disparity_range": 16, **parameters}
        rospy.set_param(f"{self.space}/stereo_image_proc", parameters)
        command = [str(BUILD / "bin/cstereo_ros"), f"__ns:={self.space}"]
        if launch:
            Path("node.launch").write_text(
                f'<launch><node ns="{self.space}" pkg="cstereo_ros" type="cstereo_ros" '
                'name="stereo_image_proc"/></launch>'
            )
            command = ["roslaunch", "--skip-log-check", "node.launch"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        test.addCleanup(stop, self.process)
        image = "image_rect" if parameters.get("rectified") else "image_raw"
        self.inputs = [
            rospy.Publisher(f"{self.space}/{side}/{name}", kind, queue_size=50)
            for name, kind in [(image, Image), ("camera_info", CameraInfo)]
            for side in ["left", "right"]
        ]
        self.inbox: dict[str, queue.Queue[Any]] = {}
        self.subscribers: list[Any] = []
        self.second = 0

    def listen(self, *topics: str) -> None:
        for topic in topics:
            self.inbox[topic] = queue.Queue()
            kind = LaserScan if topic.startswith("scan") else TYPES.get(topic, Image)
            name = f"{self.space}/{topic}"
            self.subscribers.append(rospy.Subscriber(name, kind, self.inbox[topic].put))
        until(lambda: all(end.get_num_connections() for end in self.inputs + self.subscribers))

    def send(self, images: list[Any], infos: list[Any], right_lag_ns: int = 0) -> None:
        self.second += 1
        for index, message in enumerate(copy.deepcopy(images + infos)):
            message.header.stamp = rospy.Time(self.second, index % 2 * right_lag_ns)
            message.header.frame_id = ["left_optical", "right_optical"][index % 2]
            self.inputs[index].publish(message)

    def answer(self, images: list[Any], infos: list[Any], right_lag_ns: int = 0) -> dict[str, Any]:
        """Sends the pair until every topic has answered it."""
        first = self.second + 1
        got: dict[str, Any] = {}

        def all_answered() -> bool:
            self.send(images, infos, right_lag_ns)
            for topic, inbox in self.inbox.items():
                while not inbox.empty():
                    message = inbox.get()
                    if message.header.stamp.secs >= first:
                        got[topic] = message
            return len(got) == len(self.inbox)

        until(all_answered)
        return got

    def complains(self, text: str, images: list[Any], infos: list[Any], lag_ns: int = 0) -> None:
        def complained() -> bool:
            self.send(images, infos, lag_ns)
            return text in self.log.read_text()

        until(complained)


class NodeTest(unittest.TestCase):
    images = [image_of(pixels, "rgb8", padding=5) for pixels in wall()]

    def assert_wall(self, depth: Any) -> None:
        distance = FOCAL * BASELINE / (SHIFT + OFFSET)
        self.assertGreater(np.mean(np.abs(pixels_of(depth) - distance) < 0.05), 0.8)

    def test_names_a_covered_camera_and_gives_no_depth(self) -> None:
        rig = Rig(self, fill_holes=True)
        faults: list[str] = []
        topic = f"{rig.space}/camera_fault"
        rig.subscribers.append(rospy.Subscriber(topic, String, lambda m: faults.append(m.data)))
        rig.listen("depth/image")
        covered = [image_of(wall()[0] * 0, "rgb8"), self.images[1]]
        self.assertTrue(np.isnan(pixels_of(rig.answer(covered, cameras())["depth/image"])).all())
        until(lambda: "the left camera is dark or covered" in faults)
        self.assert_wall(rig.answer(self.images, cameras())["depth/image"])
        until(lambda: faults[-1] == "")
        rig.complains("the left camera works again", self.images, cameras())

    def test_calibrates_itself(self) -> None:
        rig = Rig(self)
        rig.listen("depth/image")
        left, right = wall()
        smooth = [sum(np.roll(side // 3, i, axis=0) for i in range(3)) for side in (left, right)]
        knocked = [image_of(smooth[0], "rgb8"), image_of(np.roll(smooth[1], 3, axis=0), "rgb8")]
        rig.complains("self-calibration: the rows were", knocked, cameras())
        self.assert_wall(rig.answer(knocked, cameras())["depth/image"])

    def test_gives_what_the_command_gives(self) -> None:
        infos = cameras(k1=0.08)
        command = [str(BUILD / "bin/cstereo"), "match", "0.ppm", "1.ppm", "-o", "map.pfm"]
        command += "--disparities 16 --preset accurate --depth z.pfm --cloud points.pcd".split()
        for index, (pixels, info) in enumerate(zip(wall(), infos)):
            Path(f"{index}.ppm").write_bytes(b"P6 %d %d 255\n" % (WIDTH, HEIGHT) + pixels.tobytes())
            Path(f"{index}.yaml").write_text(str(info))
            command += ["--calibration", f"{index}.yaml"]
        subprocess.run(command, check=True)

        rig = Rig(self, preset="accurate")
        rig.listen(*TYPES, "depth/image", "depth/image_raw", "left/image_rect_color")
        got = rig.answer(self.images, infos)
        self.assertEqual({message.header.frame_id for message in got.values()}, {"left_optical"})
        depth, disparity = read_pfm("z.pfm"), read_pfm("map.pfm")
        valid = np.isfinite(disparity)
        self.assertTrue(0.8 < valid.mean() < 1)
        self.assertEqual(pixels_of(got["depth/image"]).tobytes(), depth.tobytes())
        millimetres = pixels_of(got["depth/image_raw"])
        np.testing.assert_allclose(millimetres, np.nan_to_num(depth) * 1000, atol=0.501)
        self.assertEqual(list(got["depth/camera_info"].P), infos[0].P)

        message = got["disparity"]
        values = pixels_of(message.image)
        np.testing.assert_array_equal(values >= message.min_disparity, valid)
        np.testing.assert_array_equal(values[valid], disparity[valid] + OFFSET)
        np.testing.assert_allclose(message.f * message.T / values[valid], depth[valid], 1e-6)
        self.assertEqual((message.max_disparity, message.delta_d), (15 + OFFSET, 1 / 16))
        self.assertEqual(message.valid_window.width, WIDTH)

        cloud = got["points2"]
        self.assertEqual(cloud.data, Path("points.pcd").read_bytes()[-16 * WIDTH * HEIGHT :])
        points = list(point_cloud2.read_points(cloud, ["x", "y", "z", "rgb"], skip_nans=True))
        self.assertEqual(len(points), valid.sum())
        x, _, z, rgb = next(point_cloud2.read_points(cloud, uvs=[(100, 30)]))
        self.assertEqual(z, depth[30, 100])
        self.assertAlmostEqual(x, z * (100 - 80) / FOCAL, 5)
        colour = list(np.float32(rgb).tobytes()[2::-1])
        np.testing.assert_allclose(colour, pixels_of(got["left/image_rect_color"])[30, 100], atol=7)

    def test_gives_a_scan_confidence_and_diagnostics(self) -> None:
        rig = Rig(self, camera_height_m=0.5, scan_frame_id="floor")
        statuses: list[Any] = []
        rig.subscribers.append(
            rospy.Subscriber("/diagnostics", DiagnosticArray, lambda m: statuses.extend(m.status))
        )

        def status_with(text: str, images: list[Any] | None = None) -> Any:
            def found() -> list[Any]:
                if images:
                    rig.send(images, cameras())
                return [s for s in statuses if s.hardware_id == rig.space and text in s.message]

            statuses.clear()
            until(found)
            return found()[0]

        self.assertEqual(status_with("idle").level, DiagnosticStatus.OK)
        rig.listen("scan", "scan_clear", "confidence", "depth/image")
        got = rig.answer(self.images, cameras())
        scan = got["scan"]
        self.assertEqual(scan.header.frame_id, "floor")
        angles = np.linspace(scan.angle_min, scan.angle_max, len(scan.ranges))
        self.assertAlmostEqual(angles[1] - angles[0], scan.angle_increment, 6)
        self.assertAlmostEqual(np.nanmedian(scan.ranges * np.cos(angles)), 2, delta=0.04)
        self.assertGreater(scan.range_max, 2.2)
        spare_m = np.subtract(scan.ranges, got["scan_clear"].ranges)
        self.assertGreaterEqual(np.nanmin(spare_m), 0)  # No beam is clear beyond the wall.
        confidence, unknown = pixels_of(got["confidence"]), np.isnan(pixels_of(got["depth/image"]))
        self.assertTrue(confidence[unknown].max() == 0 < np.median(confidence))

        working = status_with("working", self.images)
        self.assertEqual({v.key: v.value for v in working.values}["camera_height_m"], "0.500")
        covered = [image_of(wall()[0] * 0, "rgb8"), self.images[1]]
        self.assertEqual(status_with("left camera is dark", covered).level, DiagnosticStatus.ERROR)
        self.assertEqual(status_with("no pair for").level, DiagnosticStatus.ERROR)

    def test_reads_each_kind_of_encoding(self) -> None:
        rig = Rig(self)
        rig.listen("depth/image", "left/image_mono", "right/image_color", "right/image_rect")
        got = rig.answer(self.images, cameras())
        np.testing.assert_array_equal(pixels_of(got["right/image_color"]), wall()[1])
        for topic, pixels in zip(["left/image_mono", "right/image_rect"], wall()):
            np.testing.assert_allclose(
                pixels_of(got[topic]), pixels @ [0.299, 0.587, 0.114], atol=1
            )

        greys = [pixels[:, :, 0] for pixels in wall()]
        plain = rig.answer([image_of(grey, "mono8") for grey in greys], cameras())["depth/image"]
        self.assert_wall(plain)
        deep = [image_of((grey.astype("u2") << 4).astype(">u2"), "mono16") for grey in greys]
        self.assertEqual(rig.answer(deep, cameras())["depth/image"].data, plain.data)
        uyvy = [image_of(np.dstack([np.full_like(grey, 128), grey]), "yuv422") for grey in greys]
        self.assert_wall(rig.answer(uyvy, cameras())["depth/image"])

        for pattern in ["rggb", "bggr", "gbrg", "grbg"]:
            cell = np.array([{"r": 200, "g": 120, "b": 40}[c] for c in pattern], "u1").reshape(2, 2)
            mosaic = image_of(np.tile(cell, (HEIGHT // 2, WIDTH // 2)), f"bayer_{pattern}8")
            colour = rig.answer([mosaic] * 2, cameras())["right/image_color"]
            self.assertEqual(colour.encoding, "bgr8")
            self.assertEqual(list(pixels_of(colour)[9, 9]), [40, 120, 200], pattern)

    def test_follows_binning_and_a_region(self) -> None:
        infos = cameras()
        for info in infos:
            info.width, info.height, info.binning_x, info.binning_y = 400, 300, 2, 2
            info.roi.x_offset, info.roi.y_offset = 30, 50
            info.roi.width, info.roi.height = 2 * WIDTH, 2 * HEIGHT
            unbin = np.array([[2, 0, 30], [0, 2, 50], [0, 0, 1]])
            info.K, info.P = [(unbin @ np.reshape(m, (3, -1))).ravel() for m in [info.K, info.P]]
        rig = Rig(self)
        rig.listen("depth/image", "depth/camera_info")
        got = rig.answer(self.images, infos)
        self.assert_wall(got["depth/image"])
        self.assertEqual(list(got["depth/camera_info"].P), cameras()[0].P)

    def test_roslaunch_with_rectified_images_out_of_step(self) -> None:
        rig = Rig(self, launch=True, rectified=True, approximate_sync=True, roi=[0, 2, 160, 90])
        rig.listen("depth/image", "disparity")
        got = rig.answer(self.images, cameras(k1=0.9), right_lag_ns=4_000_000)
        self.assert_wall(got["depth/image"])
        self.assertEqual(got["disparity"].valid_window.y_offset, 2)
        self.assertEqual(got["disparity"].image.header.stamp.nsecs, 0)

    def test_names_bad_input_and_goes_on(self) -> None:
        rig = Rig(self, prefilter_cap=31)
        rig.listen("depth/image")
        rig.complains("set ~approximate_sync", self.images, cameras(), lag_ns=1)
        rig.complains("left/camera_info is that of a camera", self.images, [CameraInfo()] * 2)
        swapped = cameras()
        swapped[1].P[3] *= -1
        rig.complains("the cameras are swapped", self.images, swapped)
        for field, value, text in [
            ("encoding", "32FC1", "has the encoding '32FC1'"),
            ("data", bytes(9), "has 9 bytes"),
            ("step", 7, "has a pitch of 7 bytes"),
            ("width", 150, "is 150x96, but its camera_info is for 160x96"),
        ]:
            spoilt = copy.deepcopy(self.images[1])
            setattr(spoilt, field, value)
            rig.complains("right/image_raw " + text, [self.images[0], spoilt], cameras())
        self.assertTrue(rig.inbox["depth/image"].empty())
        self.assert_wall(rig.answer(self.images, cameras())["depth/image"])
        self.assertIn("~prefilter_cap has no effect", rig.log.read_text())

        rig.subscribers[0].unregister()
        until(lambda: not any(end.get_num_connections() for end in rig.inputs))
        stop(rig.process)
        self.assertEqual(rig.process.returncode, 0)

    def test_takes_an_oaks_camera_infos_and_images_that_are_swapped(self) -> None:
        rig = Rig(self, swap=True)
        rig.listen("depth/image")
        infos = cameras()
        infos[0].P[3], infos[1].P[3] = infos[1].P[3], 0
        self.assert_wall(rig.answer(self.images[::-1], infos)["depth/image"])

    def test_warns_of_a_fault_that_the_health_check_finds(self) -> None:
        rig = Rig(self)
        rig.listen("disparity")
        rig.complains("left and right look swapped", self.images[::-1], cameras())

    def test_forgets_earlier_frames_after_a_jump_in_time(self) -> None:
        # The left image never changes, as a frozen camera's would not.
        rig = Rig(self, temporal=True, health_check=False)
        rig.listen("disparity")
        left, right = wall()
        # Half a pixel nearer: close enough for the filter to blend with.
        nearer = [left, right // 2 + np.roll(right, -1, axis=1) // 2]

        def map_after_the_nearer_wall(seconds: int) -> Any:
            rig.answer([image_of(pixels, "rgb8") for pixels in nearer], cameras())
            rig.second += seconds - 1
            rig.send(self.images, cameras())
            while True:
                message = rig.inbox["disparity"].get(timeout=PATIENCE_S)
                if message.header.stamp.secs == rig.second:
                    return message.image.data

        fresh = map_after_the_nearer_wall(100)
        alone = Rig(self)
        alone.listen("disparity")
        self.assertTrue(fresh == alone.answer(self.images, cameras())["disparity"].image.data)
        until(lambda: map_after_the_nearer_wall(1) != fresh)

    def test_an_impossible_parameter_ends_it(self) -> None:
        Path("settings.yaml").write_text("p2: 20\n")
        cases: list[tuple[dict[str, Any], str]] = [
            ({"disparities": 900}, "disparities is 900"),
            ({"config": "settings.yaml", "p1": 21}, "p1 is 21"),
            ({"approximate_sync": "perhaps"}, "true or false"),
        ]
        for parameters, text in cases:
            rig = Rig(self, **parameters)
            self.assertEqual(rig.process.wait(PATIENCE_S), 1)
            self.assertIn(text, rig.log.read_text())


if __name__ == "__main__":
    unittest.main(warnings="ignore")  # rospy has many.
