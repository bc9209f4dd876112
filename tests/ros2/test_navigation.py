"""The scan's messages as Nav2 reads them, and the files for Nav2."""

from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from cstereo_ros.navigation import Navigation
from std_msgs.msg import Header

import cstereo

PACKAGE = Path(__file__).resolve().parents[2] / "apps" / "ros2"
RANGES_M = [-np.inf, 1, 1.5, np.inf, np.nan]
CLEAR_M = [0, 0.9, 0.5, 2, 0.5]
LEVEL = cstereo.Ground("found", 0.5, 0, 0, (0, -1, 0))


def frame_of(ground=LEVEL, points=()):
    ranges_m, clear_m = np.float32([RANGES_M, CLEAR_M])
    scan = cstereo.Scan(np.arange(-2, 3) / 10, ranges_m, clear_m, 0.1, 0.4, 2.0, 0.25)
    return SimpleNamespace(scan=scan, ground=ground, points=np.float32([points]))


def navigation(**settings):
    return Navigation(cstereo.Pipeline(backend="cpu", **settings), "floor")


def kept_by_nav2(scan):
    return [r if scan.range_min <= r < scan.range_max else None for r in scan.ranges]


def test_nav2_marks_every_obstacle_and_clears_only_what_was_seen():
    marks = navigation().scan(frame_of(), Header())
    assert kept_by_nav2(marks) == [0.25, 1, 1.5, None, None]
    clears = navigation().scan_clear(frame_of(), Header())
    assert kept_by_nav2(clears) == pytest.approx([None, 0.9, 0.5, 2, 0.5])


def test_obstacles_leave_out_the_floor_a_ramp_and_what_is_overhead():
    def point(angle_rad, range_m, height_m):
        return [-range_m * np.sin(angle_rad), 0.5 - height_m, range_m * np.cos(angle_rad), 0]

    obstacles = [point(-0.2, 0.3, 0.4), point(-0.1, 0.98, 0.1), point(0, 1.8, 0.7)]
    others = [point(0, 1.5, 0), point(0, 1.2, 0.1), point(0.1, 1.5, 0.1), point(0, 1.5, 0.9)]
    others.append([np.nan, np.nan, np.nan, 0])
    make = navigation(scan_max_height_m=0.8).obstacles
    cloud = make(frame_of(points=obstacles + others), Header())
    assert (cloud.width, bytes(cloud.data)) == (3, np.float32(obstacles).tobytes())
    assert make(frame_of(points=others), Header()).width == 0

    # A drone's layer is round the camera, and before a ground is found there are no heights.
    column = [point(0, 1.5, height_m) for height_m in [0, 0.3, 0.7, 0.9]]
    make = navigation(ground="none", scan_min_height_m=-0.3, scan_max_height_m=0.3).obstacles
    assert bytes(make(frame_of(None, column), Header()).data) == np.float32(column[1:3]).tobytes()
    missing = cstereo.Ground("missing", 0, 0, 0, (0, 0, 0))
    assert navigation().obstacles(frame_of(missing, column), Header()).width == 4


@pytest.mark.parametrize("has_ground", [True, False])
def test_the_transform_levels_a_tilted_and_rolled_camera(has_ground):
    tilt, roll = np.radians([30, 10])
    ground = cstereo.Ground("found", 0.5, tilt, roll, ()) if has_ground else None
    given = {} if has_ground else {"camera_tilt_deg": 30, "camera_roll_deg": 10}
    now, later = navigation(**given).transforms(frame_of(ground), Header()).transforms
    assert now.header.stamp.nanosec == 0 and later.header.stamp.nanosec > 50_000_000

    def in_scan_frame(point):
        t, q = now.transform.translation, now.transform.rotation
        axis, offset = -np.array([q.x, q.y, q.z]), np.subtract(point, [t.x, t.y, t.z])
        return offset + 2 * np.cross(axis, np.cross(axis, offset) + q.w * offset)

    camera = in_scan_frame([0, 0, 0])
    assert camera == pytest.approx([0, 0, 0.45 * has_ground])
    assert in_scan_frame([0, 0, 1]) - camera == pytest.approx([np.cos(tilt), 0, -np.sin(tilt)])
    right = in_scan_frame([1, 0, 0]) - camera
    assert right[1:] == pytest.approx([-np.cos(roll), -np.cos(tilt) * np.sin(roll)])


def test_nav2s_files_keep_their_margins():
    nodes = yaml.safe_load((PACKAGE / "nav2" / "params.yaml").read_text())
    local, whole = (nodes[n][n]["ros__parameters"] for n in ["local_costmap", "global_costmap"])
    assert local["stereo_layer"] == whole["stereo_layer"]
    marks, clears = local["stereo_layer"]["marks"], local["stereo_layer"]["clears"]
    assert not marks["clearing"] and not clears["marking"]
    assert round((clears["raytrace_max_range"] - marks["obstacle_max_range"]) / 0.05) >= 3
    assert min(local["width"], local["height"]) / 2 > clears["raytrace_max_range"]
    for path in nodes["bt_navigator"]["ros__parameters"].values():
        tree = ElementTree.parse(path.replace("$(find-pkg-share cstereo_ros)", str(PACKAGE)))
        wipes = [node for node in tree.iter() if node.tag.startswith("Clear")]
        assert [wipe.tag for wipe in wipes] == ["ClearCostmapExceptRegion"] * 2
        assert all(float(w.get("reset_distance")) / 2 > clears["raytrace_min_range"] for w in wipes)
