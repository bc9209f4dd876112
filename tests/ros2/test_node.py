import os
import re
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image

import cstereo

WIDTH, HEIGHT, FOCAL, BASELINE, OFFSET = 160, 96, 200.0, 0.1, 3.0
GEOMETRY = cstereo.Geometry(WIDTH, HEIGHT, FOCAL, FOCAL, 80.0, 80 + OFFSET, 4.0, BASELINE)
SAMPLE = Path(__file__).resolve().parents[2] / "data" / "sample"


def room(floor=True):
    """A level camera, 0.5 m above a floor, sees a wall at 2 m."""
    parallax = np.maximum(10, 0.2 * (np.arange(HEIGHT) - 4) * floor)
    scene = (
        np.random.default_rng(int(floor)).uniform(20, 235, (HEIGHT // 2, WIDTH)).repeat(2, axis=0)
    )
    columns = np.arange(WIDTH)
    return [
        np.uint8(
            [np.interp((columns + shift) / 2, columns, row) for shift, row in zip(shifts, scene)]
        )
        for shifts in [0 * parallax, parallax - OFFSET]
    ]


def images_of(pair):
    layout = {"height": HEIGHT, "width": WIDTH, "step": WIDTH, "encoding": "mono8"}
    return [Image(data=pixels.tobytes(), **layout) for pixels in pair]


def cameras(k1=0.0):
    return [
        CameraInfo(
            width=WIDTH,
            height=HEIGHT,
            distortion_model="plumb_bob",
            d=[k1, 0.0, 0.0, 0.0, 0.0],
            k=np.array([FOCAL, 0, cx, 0, FOCAL, 4, 0, 0, 1]),
            r=np.eye(3).ravel(),
            p=np.array([FOCAL, 0, cx, tx, 0, FOCAL, 4, 0, 0, 0, 1, 0]),
        )
        for cx, tx in [(80, 0), (80 + OFFSET, -FOCAL * BASELINE)]
    ]


def pixels_of(image):
    kind = {"32FC1": "<f4", "16UC1": "<u2", "mono8": "u1", "bgr8": "u1"}[image.encoding]
    return np.frombuffer(image.data, kind).reshape(image.height, image.width, -1).squeeze()


def range_at(scan, angle_rad):
    return scan.ranges[round((angle_rad - scan.angle_min) / scan.angle_increment)]


def addresses_of(process):
    """Those that its UDP sockets are bound to, as the kernel spells them."""
    links = {os.readlink(file) for file in Path(f"/proc/{process.pid}/fd").iterdir()}
    rows = [row.split() for table in Path("/proc/net").glob("udp*") for row in table.open()]
    return {row[1].split(":")[0] for row in rows if f"socket:[{row[9]}]" in links}


def test_gives_what_the_pipeline_gives(start):
    node = start(disparity_range=32, decimate=2, scan_frame_id="floor")
    images = {"depth/image": "depth_m", "depth/image_raw": "depth_mm", "confidence": "confidence"}
    images.update({"left/image_rect": "left", "right/image_rect": "right"})
    images["left/image_rect_color"] = "colour"
    node.listen("disparity", "points2", "depth/camera_info", "scan", *images)
    got = node.answer(cameras(), images_of(room()))
    pipeline = cstereo.Pipeline(rig=GEOMETRY, disparities=32, decimate=2)
    frame = pipeline.process(*room(), ["disparity", "points", "scan", *images.values()])

    scan = got.pop("scan")
    assert {message.header.frame_id for message in got.values()} == {"left_optical"}
    for topic, output in images.items():
        np.testing.assert_array_equal(pixels_of(got[topic]), getattr(frame, output))
    info = got["depth/camera_info"]
    assert (info.width, info.height, *info.p[:4]) == (80, 48, 100, 0, 39.75, 0)

    message, valid = got["disparity"], frame.disparity != cstereo.INVALID_DISPARITY
    values = pixels_of(message.image)
    np.testing.assert_array_equal(values >= message.min_disparity, valid)
    np.testing.assert_array_equal(values[valid], frame.disparity[valid] / 16 + OFFSET)
    assert message.f * message.t / np.median(values[:40]) == pytest.approx(2, rel=0.02)
    assert (message.max_disparity, message.delta_d) == (31 + OFFSET, 1 / 16)

    cloud = got["points2"]
    assert bytes(cloud.data) == frame.points.tobytes()
    assert (cloud.width, cloud.height, cloud.point_step, cloud.row_step) == (80, 48, 16, 80 * 16)
    assert [field.name for field in cloud.fields] == ["x", "y", "z", "rgb"]

    assert scan.header.frame_id == "floor"
    assert scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1) == pytest.approx(
        scan.angle_max
    )
    np.testing.assert_allclose(scan.ranges, frame.scan.ranges_m, rtol=0.005)
    assert scan.range_min < range_at(scan, 0) == pytest.approx(2, rel=0.03)
    assert scan.range_max > 2.1 and np.isnan(scan.ranges[-1])

    assert addresses_of(node.process) == {"0100007F"}
    assert node.stop() == 0


def test_a_robot_gets_marks_clear_ranges_obstacles_and_their_frame(start):
    node = start(disparities=32, scan_max_height_m=0.3)
    node.listen("scan", "scan_clear", "obstacles")
    got = node.answer(cameras(), images_of(room()))
    assert 1.7 < range_at(got["scan_clear"], 0) <= range_at(got["scan"], 0)
    _, down_m, ahead_m, _ = np.frombuffer(got["obstacles"].data, "<f4").reshape(-1, 4).T
    assert len(ahead_m) > 2000 and np.percentile(abs(ahead_m - 2), 95) < 0.1
    assert [down_m.min(), down_m.max()] == pytest.approx([0.2, 0.45], abs=0.02)

    header = got["scan"].header
    node.until(lambda: any(each.header.stamp == header.stamp for each in node.transforms))
    link = node.transforms[-1]
    assert (link.header.frame_id, link.child_frame_id) == ("left_optical", header.frame_id)
    assert link.transform.translation.y == pytest.approx(0.45, abs=0.02)


def test_parameters_change_while_it_runs(start, tmp_path):
    (tmp_path / "settings.yaml").write_text("disparities: 24\np1: 5\n")
    config = str(tmp_path / "settings.yaml")
    node = start(config=config, p1=7, prefilter_cap=31, publish_tf=False, web=0)
    node.listen("disparity", "scan")
    pair = cameras(), images_of(room())
    assert node.answer(*pair)["disparity"].max_disparity == 23 + OFFSET
    assert [node.get(name) for name in ["disparities", "p1", "p2"]] == [24, 7, "preset"]
    assert "prefilter_cap has no effect" in node.log

    changes = {"disparities": 32, "scan_range_m": 1.5, "roi": [0, 2, 160, 94], "p1": "preset"}
    assert [node.set(*change) for change in changes.items()] == [None] * 4
    assert "disparities is 900" in node.set("disparities", 900)
    assert "True or False" in node.set("median", "perhaps")
    assert "absent.png" in node.set("mask", str(tmp_path / "absent.png"))
    assert "read-only" in node.set("rectified", True)
    assert node.get("disparities") == 32
    got = node.answer(*pair)
    assert got["disparity"].max_disparity == 31 + OFFSET
    assert got["disparity"].valid_window.y_offset == 2
    assert (got["scan"].range_max, range_at(got["scan"], 0)) == (1.5, np.inf)
    assert node.transforms == []

    page = re.search(r"the view is at (http://\S+/)", node.log)[1]
    for name, text, value in ("p1", b"9", 9), ("p1", b"preset", "preset"), ("roi", b"all", "all"):
        request = Request(f"{page}settings/{name}", text, {"Origin": page[:-1]}, method="PUT")
        build_opener(ProxyHandler({})).open(request).close()
        assert node.get(name) == value


def test_diagnostics_tell_of_each_fault_and_the_node_goes_on(start):
    node = start(disparities=32)
    node.listen("scan")
    wall = images_of(room(floor=False))
    assert node.status("ground is not in view", cameras(), wall)[0] == DiagnosticStatus.WARN
    good = images_of(room())
    level, figures = node.status("working", cameras(), good)
    assert level == DiagnosticStatus.OK and float(figures["rate_hz"]) > 0

    short = [
        good[0],
        Image(height=HEIGHT, width=WIDTH, step=WIDTH, encoding="mono8", data=bytes(9)),
    ]
    assert node.status("has 9 bytes", cameras(), short)[0] == DiagnosticStatus.ERROR
    assert "skipping frames: the right image has 9 bytes" in node.log
    covered = images_of([room()[0] * 0, room()[1]])
    assert node.status("left camera is dark", cameras(), covered)[0] == DiagnosticStatus.ERROR
    node.newest.clear()
    node.status("left camera is dark", cameras(), covered)
    assert not node.newest
    assert node.status("no pair for")[0] == DiagnosticStatus.ERROR
    assert range_at(node.answer(cameras(), good)["scan"], 0) == pytest.approx(2, rel=0.03)
    figures = node.status("working", cameras(), good)[1]
    assert float(figures["camera_height_m"]) == pytest.approx(0.5, abs=0.02)
    blind_m = 0.5 * FOCAL / (HEIGHT - 4) * np.hypot(1, WIDTH / 2 / FOCAL)
    assert float(figures["blind_range_m"]) == pytest.approx(blind_m, rel=0.1)


def test_rectified_images_out_of_step_with_a_topic_made_best_effort(start):
    override = {"qos_overrides.SPACE/depth/image.publisher.reliability": "best_effort"}
    node = start(disparities=32, rectified=True, approximate_sync=True, **override)
    node.listen("depth/image", qos=qos_profile_sensor_data)
    depth = node.answer(cameras(k1=0.9), images_of(room()), 4_000_000)["depth/image"]
    assert np.nanmedian(pixels_of(depth)[:40]) == pytest.approx(2, rel=0.02)
    (publisher,) = node.tester.get_publishers_info_by_topic(f"{node.space}/depth/image")
    assert publisher.qos_profile.reliability.name == "BEST_EFFORT"


def test_an_oaks_camera_infos_and_images_that_are_swapped(start):
    node = start(disparities=32, swap=True)
    node.listen("depth/image")
    infos = cameras()
    infos[0].p[3], infos[1].p[3] = infos[1].p[3], 0
    depth = node.answer(infos, images_of(room())[::-1])["depth/image"]
    assert np.nanmedian(pixels_of(depth)[:40]) == pytest.approx(2, rel=0.02)


def test_opens_a_camera_itself(start):
    files = {"source": str(SAMPLE / "moving.avi"), "calibration": str(SAMPLE / "moving.yaml")}
    node = start(disparities=48, loop=True, preset="fast", threads=1, **files)
    node.listen("scan", "left/camera_info", "right/camera_info", "left/image_rect_color")
    node.until(lambda: len(node.newest) == 4)
    scan, left, right, colour = (node.newest[topic] for topic in node.topics)
    assert {each.header.frame_id for each in (left, right, colour)} == {f"{node.space[1:]}_optical"}
    assert scan.header.frame_id == f"{node.space[1:]}_scan"
    rig = cstereo.read_rig(files["calibration"]).geometry
    assert (right.width, right.height) == (colour.width, colour.height) == (rig.width, rig.height)
    assert list(left.p[:4]) == pytest.approx([rig.focal_px, 0, rig.left_cx_px, 0])
    tx = -rig.focal_px * rig.baseline_m
    assert list(right.p[:4]) == pytest.approx([rig.focal_px, 0, rig.right_cx_px, tx])
    assert 1.9 < np.nanmin(scan.ranges) < 2.3
    assert abs(scan.header.stamp.sec - node.tester.get_clock().now().nanoseconds / 1e9) < 60
    assert [publisher.get_subscription_count() for publisher in node.inputs] == [0] * 4
    rviz = (SAMPLE.parents[1] / "apps" / "ros2" / "rviz" / "stereo.rviz").read_text()
    displays = yaml.safe_load(rviz)["Visualization Manager"]["Displays"]
    for topic in [each["Topic"]["Value"] for each in displays if "Topic" in each]:
        node.until(lambda: node.tester.count_publishers(topic.replace("/stereo", node.space)))
    assert node.set("scan_step_deg", 2.0) is None
    node.until(lambda: len(node.newest["scan"].ranges) < len(scan.ranges) / 3)
    assert node.stop() == 0


@pytest.mark.parametrize(
    "parameters, cause",
    [
        ({"disparities": 900}, "disparities is 900"),
        ({"approximate_sync": "perhaps"}, "approximate_sync is 'perhaps'"),
        ({"source": str(SAMPLE / "moving.avi"), "focal_px": 300}, "focal_px needs baseline_m"),
        ({"fisheye": "yes"}, "fisheye is 'yes'"),
        ({"web": 70000}, "70000"),
    ],
)
def test_an_impossible_parameter_ends_it(start, parameters, cause):
    node = start(**parameters)
    assert node.process.wait(60) == 1
    assert cause in node.log


def test_the_package_has_the_librarys_version():
    manifest = (SAMPLE.parents[1] / "apps" / "ros2" / "package.xml").read_text()
    assert re.findall("<version>(.*)</version>", manifest) == [cstereo.__version__]
