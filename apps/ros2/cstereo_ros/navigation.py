"""A Frame's scan as messages: two laser scans, their frame, and a cloud of the obstacles."""

import array
from math import cos, inf, radians, sin
from typing import Any, Dict, List, NamedTuple, Tuple

import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.duration import Duration
from rclpy.time import Time
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

import cstereo

from .images import cloud_of

# Nav2 holds a scan until its transform is known 50 ms past its stamp. Left to the next frame, that
# would delay every scan, and lose those of a slow camera.
TRANSFORM_HOLDS = Duration(nanoseconds=51_000_000)

# The points of an obstacle scatter round its range, so that some lie before it.
RANGE_SCATTER = 0.05


class Pose(NamedTuple):
    """The left camera's, over the ground. It is tilted, and then rolled, as in cstereo.Ground."""

    height_m: float
    tilt_rad: float
    roll_rad: float

    def axes(self) -> Any:
        """Ahead, left and up, as rows, in the optical frame."""
        tilt, roll = self.tilt_rad, self.roll_rad
        return np.array(
            [
                [-sin(tilt) * sin(roll), -sin(tilt) * cos(roll), cos(tilt)],
                [-cos(roll), sin(roll), 0],
                [-cos(tilt) * sin(roll), -cos(tilt) * cos(roll), -sin(tilt)],
            ]
        )

    def rotation(self) -> Any:
        """The same axes as a quaternion."""
        tilt, roll = self.tilt_rad / 2 + radians(45), self.roll_rad / 2 + radians(45)
        return Quaternion(
            x=sin(tilt) * cos(roll),
            y=-sin(tilt) * sin(roll),
            z=cos(tilt) * cos(roll),
            w=cos(tilt) * sin(roll),
        )


def pose_of(frame: cstereo.Frame, settings: Dict[str, Any]) -> Pose:
    """Without a ground, heights count from the camera's own level."""
    if frame.ground and frame.ground.known:
        return Pose(frame.ground.height_m, frame.ground.tilt_rad, frame.ground.roll_rad)
    return Pose(0, radians(settings["camera_tilt_deg"]), radians(settings["camera_roll_deg"]))


def heights_of(frame: cstereo.Frame, settings: Dict[str, Any]) -> Tuple[float, float]:
    """Those of the lowest and the highest obstacle."""
    lowest_m, highest_m = settings["scan_min_height_m"], settings["scan_max_height_m"]
    if not frame.ground:  # The setting `ground` is "none".
        return -abs(lowest_m), highest_m
    return (lowest_m, highest_m) if frame.ground.known else (-inf, inf)


def along(axis: List[float], points: Any) -> Any:
    """As a product of matrices, it would wake BLAS's threads, which then spin on every core."""
    return axis[0] * points[:, 0] + axis[1] * points[:, 1] + axis[2] * points[:, 2]


class Navigation:
    """Each method makes a topic's message of a Frame and its header.

    A camera's fault gives no scan, and so None: the silence stops a robot that watches for it.
    """

    def __init__(self, pipeline: cstereo.Pipeline, frame_id: str) -> None:
        self._pipeline, self._frame_id = pipeline, frame_id

    def transforms(self, frame: cstereo.Frame, header: Any) -> Any:
        """The frame lies a little above the ground, since costmaps drop marks that are beneath."""
        if not frame.scan:
            return None
        settings = self._pipeline.settings
        pose = pose_of(frame, settings)
        below_m = pose.height_m - settings["scan_min_height_m"] if pose.height_m else 0
        x, y, z = (pose.axes()[2] * -below_m).tolist()
        transform = Transform(translation=Vector3(x=x, y=y, z=z), rotation=pose.rotation())
        later = (Time.from_msg(header.stamp) + TRANSFORM_HOLDS).to_msg()
        return TFMessage(
            transforms=[
                TransformStamped(header=each, child_frame_id=self._frame_id, transform=transform)
                for each in (header, Header(stamp=later, frame_id=header.frame_id))
            ]
        )

    def scan(self, frame: cstereo.Frame, header: Any) -> Any:
        scan = frame.scan
        if not scan:
            return None
        # Readers discard -inf, though it is the nearest obstacle of all.
        ranges_m = np.where(np.isneginf(scan.ranges_m), scan.range_min_m, scan.ranges_m)
        return self._laser_scan(scan, ranges_m, header)

    def scan_clear(self, frame: cstereo.Frame, header: Any) -> Any:
        scan = frame.scan
        if not scan:
            return None
        # Readers discard a range of range_max itself.
        farthest_m = np.nextafter(np.float32(scan.range_max_m), np.float32(0))
        clear_m = np.where(scan.clear_m > 0, np.minimum(scan.clear_m, farthest_m), np.nan)
        return self._laser_scan(scan, clear_m, header)

    def obstacles(self, frame: Any, header: Any) -> Any:
        """The points within the scan's heights, from each beam's obstacle on, so not a ramp's."""
        scan = frame.scan
        if not scan:
            return None
        settings = self._pipeline.settings
        pose = pose_of(frame, settings)
        lowest_m, highest_m = heights_of(frame, settings)
        ahead, left, up = pose.axes().tolist()
        points = frame.points.reshape(-1, 4)
        with np.errstate(invalid="ignore"):  # An unknown point's NaN fails both tests.
            up_m = along(up, points)
            within = (lowest_m - pose.height_m <= up_m) & (up_m <= highest_m - pose.height_m)
        points = points.compress(within, axis=0)
        ahead_m, left_m = along(ahead, points), along(left, points)
        angles_rad = np.arctan2(left_m, ahead_m) - float(scan.angles_rad[0])
        beams = np.rint(angles_rad / scan.angle_step_rad).astype(int)
        nearest_m = scan.ranges_m.take(beams, mode="clip") * (1 - RANGE_SCATTER)
        keep = np.sqrt(ahead_m**2 + left_m**2) >= nearest_m
        return cloud_of(points.compress(keep, axis=0)[np.newaxis], header)

    def _laser_scan(self, scan: cstereo.Scan, ranges_m: Any, header: Any) -> Any:
        message = LaserScan(header=Header(stamp=header.stamp, frame_id=self._frame_id))
        message.angle_min, message.angle_max = map(float, scan.angles_rad[[0, -1]])
        message.angle_increment, message.range_max = scan.angle_step_rad, scan.range_max_m
        message.ranges = array.array("f", ranges_m.astype(np.float32).tobytes())
        return message
