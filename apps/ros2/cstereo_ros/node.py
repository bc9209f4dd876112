"""The main thread matches. One more receives images and parameters, and another publishes."""

import ctypes
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Any, Type, Union

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

import cstereo

from .diagnostics import Diagnostics
from .inputs import WAIT_S, BadPair, CameraInput, TopicInput
from .outputs import Outputs
from .parameters import Parameters

Input = Union[CameraInput, TopicInput]


def match_next(node: Any, source: Input, outputs: Outputs, diagnostics: Diagnostics) -> None:
    topics = outputs.wanted()
    needs = [name for topic in topics for name in topic.needs]
    if not needs and diagnostics.needs_a_frame():
        needs = ["disparity"]
    try:
        result = source.read(needs)
    except BadPair as error:
        if str(error) != diagnostics.problem:
            node.get_logger().error(f"skipping frames: {error}")
        return diagnostics.note_problem(str(error))
    if result is not None:
        frame, header = result
        outputs.publish(topics, frame, header)
        diagnostics.note_frame(frame, header, bool(needs))
        for notice in frame.notices:
            node.get_logger().warning(notice)


def spin(node: Any, stop: threading.Event) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not stop.is_set():
            executor.spin_once(WAIT_S)
    finally:
        stop.set()


def run(node: Any, stop: threading.Event) -> None:
    parameters = Parameters(node)
    pipeline = cstereo.Pipeline(live=True, **parameters.initial)
    outputs = Outputs(node, pipeline, parameters)
    kind: Type[Input] = CameraInput if parameters.own["source"] else TopicInput
    source = kind(node, pipeline, parameters)
    diagnostics = Diagnostics(node, source.name, source.losses)
    parameters.control(pipeline)
    with closing(source), closing(outputs), ExitStack() as serving, ThreadPoolExecutor(1) as thread:
        if parameters.own["web"]:
            page = cstereo.WebPage(pipeline, parameters.own["web"], change=parameters.set)
            node.get_logger().info(f"the view is at {serving.enter_context(page).url}")
        spinning = thread.submit(spin, node, stop)
        try:
            while not stop.is_set() and not source.ended:
                match_next(node, source, outputs, diagnostics)
        finally:
            stop.set()
        spinning.result()


def keep_freed_memory() -> None:
    """ROS copies a message several times, each into a new block. glibc would hand such large blocks
    back to the kernel, which then takes longer to clear their pages than the copies take.
    """
    trim_threshold, mmap_max, arena_max = -1, -4, -8  # As in malloc.h.
    for parameter, value in (trim_threshold, -1), (mmap_max, 0), (arena_max, 1):
        ctypes.CDLL(None).mallopt(parameter, value)


def main() -> int:
    keep_freed_memory()
    stop = threading.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: stop.set())
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(
        "stereo_image_proc", automatically_declare_parameters_from_overrides=True
    )
    try:
        run(node, stop)
    except cstereo.Error as error:
        node.get_logger().fatal(str(error))
        return 1
    finally:
        node.destroy_node()
        rclpy.shutdown()
    return 0
