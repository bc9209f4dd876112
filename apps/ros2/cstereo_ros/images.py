"""A Frame's images, clouds and cameras as messages."""

from typing import Any, Dict

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField, RegionOfInterest
from stereo_msgs.msg import DisparityImage

import cstereo

ENCODINGS = {"uint8": "mono8", "uint16": "16UC1", "float32": "32FC1"}


def lend(values: Any, message: Any) -> None:
    """The setter of `data` would copy them, though rclpy publishes any buffer as it is."""
    message._data = values.ravel().view(np.uint8).data


def image_of(pixels: Any, header: Any) -> Any:
    height, width = pixels.shape[:2]
    image = Image(header=header, height=height, width=width, step=pixels.strides[0])
    image.encoding = "bgr8" if pixels.ndim == 3 else ENCODINGS[pixels.dtype.name]
    lend(pixels, image)
    return image


def cloud_of(points: Any, header: Any) -> Any:
    height, width, _ = points.shape
    cloud = PointCloud2(header=header, height=height, width=width, is_dense=False)
    cloud.fields = [
        PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
        for index, name in enumerate(["x", "y", "z", "rgb"])
    ]
    cloud.point_step, cloud.row_step = 16, 16 * width
    lend(points, cloud)
    return cloud


def camera_info_of(geometry: cstereo.Geometry, header: Any, right: bool = False) -> Any:
    """Of a rectified camera. As ROS has it, both are in the left one's frame."""
    fx, fy, cy = geometry.focal_px, geometry.focal_y_px, geometry.cy_px
    cx = geometry.right_cx_px if right else geometry.left_cx_px
    tx = -fx * geometry.baseline_m if right else 0.0
    info = CameraInfo(header=header, width=geometry.width, height=geometry.height)
    info.distortion_model, info.d = "plumb_bob", [0.0] * 5
    info.k = [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]
    info.r = np.eye(3).ravel()
    info.p = [fx, 0.0, cx, tx, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0]
    return info


def disparity_of(frame: Any, header: Any, settings: Dict[str, Any]) -> Any:
    """Its values include the offset between the principal points, so that depth is f * t / d."""
    geometry = frame.geometry
    offset = geometry.right_cx_px - geometry.left_cx_px
    message = DisparityImage(header=header, f=geometry.focal_px, t=geometry.baseline_m)
    message.min_disparity = frame.min_disparity + offset
    message.max_disparity = message.min_disparity + frame.disparities - 1
    message.delta_d = 1 / cstereo.DISPARITY_SCALE if settings["subpixel"] else 1.0
    x, y, width, height = settings["roi"] or (0, 0, geometry.width, geometry.height)
    message.valid_window = RegionOfInterest(x_offset=x, y_offset=y, width=width, height=height)
    pixels = frame.disparity * np.float32(1 / cstereo.DISPARITY_SCALE)
    pixels += np.float32(offset)
    np.putmask(pixels, frame.disparity == cstereo.INVALID_DISPARITY, message.min_disparity - 1)
    message.image = image_of(pixels, header)
    return message
