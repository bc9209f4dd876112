"""Says once a second, on /diagnostics, whether the depth can be trusted."""

import math
import time
from collections import deque
from typing import Any, Callable, Deque, Dict, Optional

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.time import Time

import cstereo

PERIOD_S = 1.0
SILENCE_S = 2.0
LEVELS = {
    "good": DiagnosticStatus.OK,
    "unchecked": DiagnosticStatus.OK,
    "warning": DiagnosticStatus.WARN,
    "fault": DiagnosticStatus.ERROR,
}


class Diagnostics:
    """The matching thread tells it what happens, and a timer publishes that."""

    def __init__(self, node: Any, hardware: str, losses: Callable[[], Dict[str, int]]) -> None:
        self._node, self._hardware, self._losses = node, hardware, losses
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._frame: Optional[cstereo.Frame] = None
        self._times_s: Deque[float] = deque(maxlen=30)
        self._matched_s = -math.inf
        self._heard_s = time.monotonic()
        self._latency_ms = 0.0
        self.problem = ""
        node.create_timer(PERIOD_S, self._publish, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def needs_a_frame(self) -> bool:
        """With no subscriber, one pair in a period is matched, for the sake of its health."""
        return time.monotonic() > self._matched_s + PERIOD_S

    def note_problem(self, problem: str) -> None:
        self.problem, self._heard_s = problem, time.monotonic()

    def note_frame(self, frame: cstereo.Frame, header: Any, matched: bool) -> None:
        self._heard_s = time.monotonic()
        self._times_s.append(self._heard_s)
        if matched:
            age_ns = (
                self._node.get_clock().now().nanoseconds - Time.from_msg(header.stamp).nanoseconds
            )
            self._frame, self._matched_s, self._latency_ms = frame, self._heard_s, age_ns / 1e6
            self.problem = ""

    def _verdict(self, frame: Optional[cstereo.Frame]) -> cstereo.Verdict:
        silent_s = time.monotonic() - self._heard_s
        if silent_s > SILENCE_S:
            return cstereo.verdict_while_waiting(silent_s)
        if self.problem:
            return cstereo.Verdict("fault", self.problem)
        return cstereo.verdict_while_waiting() if frame is None else frame.verdict

    def _figures(self, frame: Optional[cstereo.Frame]) -> Dict[str, Any]:
        figures: Dict[str, Any] = dict(self._losses())
        times_s = list(self._times_s)
        if len(times_s) > 1:
            figures["rate_hz"] = round((len(times_s) - 1) / (time.monotonic() - times_s[0]), 1)
        if frame is None:
            return figures
        figures["latency_ms"] = round(self._latency_ms, 1)
        figures.update(left_camera=frame.left_camera, right_camera=frame.right_camera)
        if frame.health and frame.health.evidence == "enough":
            figures["row_offset_px"] = round(frame.health.row_offset_px, 2)
        if frame.ground and frame.ground.known:
            figures["camera_height_m"] = round(frame.ground.height_m, 3)
            figures["camera_tilt_deg"] = round(math.degrees(frame.ground.tilt_rad), 1)
            figures["camera_roll_deg"] = round(math.degrees(frame.ground.roll_rad), 1)
        if frame.scan and frame.scan.blind_range_m > 0:
            # The image's bottom edge is a straight line on the ground, so the outer beams are worst.
            widest_rad = max(abs(frame.scan.angles_rad))
            figures["blind_range_m"] = round(frame.scan.blind_range_m / math.cos(widest_rad), 2)
        return figures

    def _publish(self) -> None:
        frame = self._frame
        name = self._node.get_fully_qualified_name()
        status = DiagnosticStatus(name=f"{name}: depth", hardware_id=self._hardware)
        verdict = self._verdict(frame)
        status.level, status.message = LEVELS[verdict.level], verdict.text
        status.values = [KeyValue(key=k, value=str(v)) for k, v in self._figures(frame).items()]
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
