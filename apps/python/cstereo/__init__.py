"""Real-time stereo depth, on NumPy arrays and on arrays that are on the GPU."""

from . import _core
from ._arrays import DeviceArray
from ._camera import Camera, CameraCounts
from ._errors import CudaError, Error, OptionError
from ._files import (
    read_settings,
    write_cloud,
    write_depth,
    write_disparity,
    write_image,
    write_scan,
    write_settings,
)
from ._matcher import Matcher
from ._options import OptionRow, Options, option_table
from ._pipeline import Correction, Frame, Health, Pipeline
from ._rig import Geometry, Rig, read_rig, write_rig
from ._scan import Ground, Scan
from ._system import DeviceInfo, SystemInfo, system_info
from ._verdict import Verdict, verdict_while_waiting
from ._web_page import WebPage

__version__: str = _core.VERSION

DISPARITY_SCALE: int = _core.DISPARITY_SCALE
"""Steps of a disparity map in one pixel."""

INVALID_DISPARITY: int = _core.INVALID_DISPARITY
"""Marks a pixel with no trustworthy match. Zero is a value: a point at infinity."""

__all__ = [
    "DISPARITY_SCALE",
    "INVALID_DISPARITY",
    "Camera",
    "CameraCounts",
    "Correction",
    "CudaError",
    "DeviceArray",
    "DeviceInfo",
    "Error",
    "Frame",
    "Geometry",
    "Ground",
    "Health",
    "Matcher",
    "OptionError",
    "OptionRow",
    "Options",
    "Pipeline",
    "Rig",
    "Scan",
    "SystemInfo",
    "Verdict",
    "WebPage",
    "option_table",
    "read_rig",
    "read_settings",
    "system_info",
    "verdict_while_waiting",
    "write_cloud",
    "write_depth",
    "write_disparity",
    "write_image",
    "write_rig",
    "write_scan",
    "write_settings",
]
