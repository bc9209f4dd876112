"""What is known of the cameras."""

from typing import Dict, Iterable, NamedTuple, Optional, Sequence, Tuple, Union

from . import _core
from ._errors import Error
from ._libraries import FileName, encoded, libraries


class Geometry(NamedTuple):
    """The two ideal cameras of a rectified pair, and the size of its images."""

    width: int
    height: int
    focal_px: float
    focal_y_px: float
    left_cx_px: float
    right_cx_px: float
    cy_px: float
    baseline_m: float  # 0 if it is unknown.


class Rig:
    """Calibrated cameras, as read_rig makes them. A Matcher that has one takes raw frames."""

    def __init__(self, rig: _core.Rig) -> None:
        self._rig = rig

    @property
    def geometry(self) -> Geometry:
        """Of the rectified pair. The outputs have its size."""
        geometry = Geometry(*self._rig.geometry())
        if geometry.width == 0:
            raise Error("the calibration is not for one size: give read_rig a width and a height")
        return geometry

    @property
    def notes(self) -> Tuple[str, ...]:
        """Sentences for the user, each naming something that was assumed or changed."""
        return tuple(self._rig.notes())


def core_rig(rig: Union[Rig, Geometry, None]) -> Optional[_core.Rig]:
    if isinstance(rig, Rig):
        return rig._rig
    if isinstance(rig, Geometry):
        return _core.Rig(rig)
    if rig is not None:
        raise TypeError(f"rig is of type {type(rig).__name__}, but must be a Rig or a Geometry")
    return None


def read_rig(
    *paths: Union[FileName, Sequence[FileName]],
    width: int = 0,
    height: int = 0,
    metres_per_unit: float = 0.0,
    baseline_m: float = 0.0,
    calibrated_size: Tuple[int, int] = (0, 0),
    cameras: Tuple[int, int] = (0, 0),
    fisheye: Optional[bool] = None,
    focal_px: float = 0.0,
    keys: str = "",
    calibration_fit: str = "auto",
    field_of_view_deg: float = 0.0,
) -> Rig:
    """Reads a calibration's file or folder, or two files, for raw frames of `width` x `height`.

    Two files may be two arguments or one list.

    Without a size, a Pipeline fits the rig to the pairs that it is given, and a Matcher takes the
    size that was calibrated.

    The other arguments say what a file leaves open: the unit of its lengths, or the true baseline;
    the width and height that it was made from; which two of its cameras to use; whether four
    coefficients are a fisheye's; and which key is what, as in "K1=cam_a,D1=lens_a". For frames that
    are rectified, `focal_px` and `baseline_m` do in place of any file.

    `calibration_fit` is "scale" or "crop" for frames of another size, where the sizes do not tell.
    `field_of_view_deg` is that of the rectified images, across.
    """
    lists = [
        [p] if isinstance(p, (str, bytes)) or not isinstance(p, Sequence) else p for p in paths
    ]
    names = [encoded(path) for given in lists for path in given]
    hints = (metres_per_unit, baseline_m, calibrated_size, cameras, fisheye, focal_px, keys)
    more = (field_of_view_deg, {"calibration-fit": calibration_fit})
    return Rig(libraries("read_rig").read_rig(names, width, height, hints + more))


def rig_of_flags(paths: Iterable[FileName], flags: Dict[str, str]) -> Rig:
    """read_rig, with the hints as they are typed for the command."""
    hints = (0.0, 0.0, (0, 0), (0, 0), None, 0.0, "", 0.0, flags)
    return Rig(libraries("read_rig").read_rig([encoded(path) for path in paths], 0, 0, hints))


def write_rig(path: FileName, rig: Rig) -> None:
    """Writes a rig of one size, such as a Frame's corrected one, as cstereo's own YAML file."""
    if not isinstance(rig, Rig):
        raise TypeError(f"rig is of type {type(rig).__name__}, but must be a Rig")
    libraries("write_rig").write_rig(encoded(path), rig._rig)
