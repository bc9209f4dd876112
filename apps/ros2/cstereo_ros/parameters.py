"""The node's parameters: its own, which are read once, and the settings, which may change."""

import array
import inspect
from typing import Any, Dict, List

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.parameter import Parameter

import cstereo

# The defaults, and what each is for. {} is the namespace, so that each camera has its own frames.
OWN = {
    "approximate_sync": (False, "pair the nearest stamps, instead of equal ones"),
    "queue_size": (5, "images kept of each camera while pairing"),
    "rectified": (False, "read image_rect instead of image_raw"),
    "config": ("", "a settings file, which the other parameters override"),
    "scan_frame_id": ("{}_scan", "the scan's frame: level, under the left camera, with x ahead"),
    "publish_tf": (True, "publish the transform from the camera to the scan's frame"),
    "web": ("", "[ADDRESS:]PORT, on which to serve the view in a browser"),
    "source": ("", "a camera to open, instead of reading topics"),
    "source_right": ("", "the right camera, if there are two"),
    "calibration": ("", "that camera's calibration file"),
    "calibration_right": ("", "the second file, of a calibration that has two"),
    "frame_id": ("{}_optical", "the optical frame of that camera's left side"),
}


def keywords_of(function: Any, *left_out: str) -> Dict[str, Any]:
    return {
        name: keyword.default
        for name, keyword in inspect.signature(function).parameters.items()
        if keyword.kind == keyword.KEYWORD_ONLY and name not in left_out
    }


CAMERA = keywords_of(cstereo.Camera, "outputs", "on_notice", "paced")
HINTS = keywords_of(cstereo.read_rig, "width", "height")
ALIASES = {"disparity_range": "disparities", "uniqueness_ratio": "uniqueness_percent"}
RCLPY = ("use_sim_time", "start_type_description_service")
ROWS = {row.name: row for row in cstereo.option_table()}


def like(name: str, value: Any, default: Any) -> Any:
    """The value of one of the node's own parameters, in its default's type."""
    if default is None:  # A toggle that may be left open.
        return None if value is None else like(name, value, False)
    if isinstance(default, tuple):
        is_list = isinstance(value, (list, tuple, array.array))
        if is_list and [type(number) for number in value] == [int] * len(default):
            return tuple(value)
        raise cstereo.OptionError(f"{name} is {value!r}, but must be {len(default)} integers")
    if type(value) is type(default) or (type(value), type(default)) == (int, float):
        return type(default)(value)
    raise cstereo.OptionError(f"{name} is {value!r}, but must be of type {type(default).__name__}")


def setting_of(value: Any) -> Any:
    """ROS's tools may give a whole number as a double, and a list as an array."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return list(value) if isinstance(value, array.array) else value


def parameter_of(name: str, setting: Any) -> Any:
    """ROS has no None, so a word such as "preset" stands for it."""
    if setting is None:
        return ROWS[name].default
    return list(setting) if isinstance(setting, tuple) else setting


class Parameters:
    """Declares them on a node that has declared its overrides automatically."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._given = {name: p.value for name, p in node.get_parameters_by_prefix("").items()}
        if type(self._given.get("web")) is int:
            self._given["web"] = str(self._given["web"])
        camera = node.get_namespace()[1:].replace("/", "_") or "stereo"
        self.own = {
            name: self._read_once(name, v.format(camera) if isinstance(v, str) else v, text)
            for name, (v, text) in OWN.items()
        }
        self.camera = {
            name: self._read_once(name, v, "as in cstereo.Camera") for name, v in CAMERA.items()
        }
        self.hints = {
            name: self._read_once(name, v, "as in cstereo.read_rig") for name, v in HINTS.items()
        }
        if self.own["queue_size"] < 1:
            raise cstereo.OptionError("queue_size must be 1 or more")

        config = self.own["config"]
        self.initial: Dict[str, Any] = cstereo.read_settings(config) if config else {}
        self.initial.update(self._settings_in(self._given))
        for name in self._given:
            if name not in {*OWN, *CAMERA, *HINTS, *ROWS, *ALIASES, *RCLPY} and "." not in name:
                node.get_logger().warning(f"the parameter {name} has no effect")

    def control(self, pipeline: cstereo.Pipeline) -> None:
        """From now on, the settings' parameters are the pipeline's."""
        self._pipeline = pipeline
        for name, value in pipeline.settings.items():
            row = ROWS[name]
            # A word such as "preset" may stand for a number, so the type is left open.
            descriptor = ParameterDescriptor(
                description=row.help, additional_constraints=row.range, dynamic_typing=True
            )
            self._declare(name, parameter_of(name, value), descriptor)
        self._node.add_on_set_parameters_callback(self._change)

    def set(self, **settings: Any) -> None:
        """As Pipeline.change, but ROS's parameters follow."""
        changes = [Parameter(name, value=parameter_of(name, v)) for name, v in settings.items()]
        result = self._node.set_parameters_atomically(changes)
        if not result.successful:
            raise cstereo.OptionError(result.reason)

    def _declare(self, name: str, value: Any, descriptor: Any) -> None:
        if name in self._given:
            self._node.undeclare_parameter(name)
        value = list(value) if isinstance(value, tuple) else value
        self._node.declare_parameter(name, value, descriptor, ignore_override=True)

    def _read_once(self, name: str, default: Any, description: str) -> Any:
        value = like(name, self._given.get(name, default), default)
        descriptor = ParameterDescriptor(
            description=description, read_only=True, dynamic_typing=default is None
        )
        self._declare(name, value, descriptor)
        return value

    @staticmethod
    def _settings_in(values: Dict[str, Any]) -> Dict[str, Any]:
        """Our names win over stereo_image_proc's."""
        theirs = {ALIASES[name]: value for name, value in values.items() if name in ALIASES}
        ours = {name: value for name, value in values.items() if name in ROWS}
        return {name: setting_of(value) for name, value in {**theirs, **ours}.items()}

    def _change(self, parameters: List[Any]) -> Any:
        values = {parameter.name: parameter.value for parameter in parameters}
        try:
            for name, value in values.items():
                if name in ALIASES:
                    raise cstereo.OptionError(
                        f"{name} is read only at the start: set {ALIASES[name]}"
                    )
                if name in ROWS and value is None:
                    raise cstereo.OptionError(f"{name} needs a value")
            self._pipeline.change(**self._settings_in(values))
        except cstereo.Error as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
