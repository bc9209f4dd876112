"""Starts the node. `ros2 launch cstereo_ros stereo_launch.py --show-args` lists the arguments.

A launch file shares its arguments with those that it includes. So ours are not called `namespace`
and `params_file`, as Nav2's are, and they are declared in a group, which keeps their defaults in.
"""

from pathlib import Path
from typing import Any, Dict, List

from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

# Each becomes the node's parameter of that name, if it is given.
TEXTS = {
    "source": "A camera for the node to open itself. Without one, it reads image topics.",
    "source_right": "The right camera, if there are two.",
    "calibration": "That camera's calibration file.",
    "calibration_right": "The second file, of a calibration that has two.",
    "config": "A cstereo settings file.",
    "frame_id": "The optical frame of the left camera that the node opens.",
    "scan_frame_id": "The scan's frame: level, under the left camera, with x ahead.",
    "web": "[ADDRESS:]PORT, on which to serve the view in a browser.",
}
TOGGLES = {
    "approximate_sync": "Pair the nearest stamps, instead of equal ones.",
    "publish_tf": "Publish the transform from the camera to the scan's frame.",
    "rectified": "Read image_rect instead of image_raw.",
    "use_sim_time": "Use the clock of a simulator or of a bag.",
}
OTHERS = {"stereo_params_file": "A ROS parameter file, for any other parameter."}


def make_node(context: Any) -> List[Any]:
    given = context.launch_configurations
    values: Dict[str, Any] = {
        name: ParameterValue(given[name], value_type=str) for name in TEXTS if given[name]
    }
    for name in TOGGLES:
        if given[name]:
            values[name] = given[name].lower() == "true"
    file = given["stereo_params_file"]
    if file and not Path(file).is_file():  # launch would only warn, and start the node without it.
        raise FileNotFoundError(f"stereo_params_file is {file}, which is not a file")
    parameters = [each for each in (file, values) if each]
    return [
        Node(
            package="cstereo_ros",
            executable="cstereo_ros",
            namespace=given["stereo_namespace"],
            parameters=parameters,
            output="screen",
        )
    ]


def generate_launch_description() -> Any:
    text = "The namespace of the node's topics, which also names its frames."
    arguments = [
        DeclareLaunchArgument("stereo_namespace", default_value="stereo", description=text)
    ]
    for name, text in {**TEXTS, **OTHERS}.items():
        arguments.append(DeclareLaunchArgument(name, default_value="", description=text))
    for name, text in TOGGLES.items():
        choices = ["", "true", "false", "True", "False"]
        arguments.append(
            DeclareLaunchArgument(name, default_value="", description=text, choices=choices)
        )
    return LaunchDescription([GroupAction([*arguments, OpaqueFunction(function=make_node)])])
