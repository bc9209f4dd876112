"""Settings files, and files of results. Each is written whole or not at all."""

from typing import TYPE_CHECKING, Any, Dict, Mapping, Optional

import numpy as np

from ._arrays import Shape, View, input_view
from ._libraries import FileName, encoded, libraries
from ._options import text_of, values_of
from ._scan import Scan

if TYPE_CHECKING:
    from numpy.typing import NDArray


def read_settings(path: FileName) -> Dict[str, Any]:
    """Every setting, as the file gives it or at its default: Pipeline(**read_settings(path))."""
    return values_of(libraries("read_settings").read_settings(encoded(path)))


def write_settings(path: FileName, settings: Mapping[str, Any]) -> None:
    """Writes some settings, or all of a Pipeline's, as a file that the command's --config reads."""
    texts = {name: text_of(name, value) for name, value in settings.items()}
    libraries("write_settings").write_settings(encoded(path), texts)


def packed(name: str, array: "NDArray[Any]", dtype: type, pixel: Shape = ()) -> View:
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{name} is of type {type(array).__name__}, but must be a NumPy array")
    if array.ndim != 2 + len(pixel):
        raise ValueError(f"{name} has the shape {array.shape}, but must have {2 + len(pixel)} axes")
    view = View(name, np.require(array, requirements=["C", "A"]))
    view.require(array.shape[:2] + pixel, np.dtype(dtype))
    return view


def write_disparity(path: FileName, disparity: "NDArray[np.int16]") -> None:
    """Writes .png (16 bits, disparity x 256) or .pfm (pixels)."""
    view = packed("disparity", disparity, np.int16)
    libraries("write_disparity").write_disparity(encoded(path), view.pixels())


def write_depth(path: FileName, depth_m: "NDArray[np.float32]") -> None:
    """Writes .png (16 bits, millimetres) or .pfm (metres)."""
    view = packed("depth_m", depth_m, np.float32)
    libraries("write_depth").write_depth(encoded(path), view.pixels())


def write_cloud(path: FileName, points: "NDArray[np.float32]") -> None:
    """Writes .ply (the points that have a position) or .pcd (a point for every pixel)."""
    view = packed("points", points, np.float32, (4,))
    libraries("write_cloud").write_cloud(encoded(path), view.pixels())


def write_scan(path: FileName, scan: Optional[Scan]) -> None:
    """Writes a CSV file of angle_rad, range_m and clear_m. None gives only that header."""
    angles = (scan.angles_rad[0], scan.angle_step_rad) if scan else (0, 0)
    beams = (scan.ranges_m, scan.clear_m) if scan else ((), ())
    libraries("write_scan").write_scan(encoded(path), *angles, *beams)


def write_image(path: FileName, image: "NDArray[Any]") -> None:
    """Writes a grey or BGR image, of uint8 or uint16, as .png, .jpg, .tif, .pgm, .ppm or .bmp."""
    view, _ = input_view("image", np.asarray(image), "bgr")
    channels = view.shape[2] if len(view.shape) == 3 else 1
    writer = libraries("write_image").write_image
    writer(encoded(path), view.pixels(), view.dtype.itemsize, channels)
