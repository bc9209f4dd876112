"""Whether the depth can be trusted."""

from typing import NamedTuple

from . import _core


class Verdict(NamedTuple):
    """A Frame's health in a word and a sentence, as the ROS nodes and the web page show it."""

    level: str  # "good", "unchecked", "warning", or "fault" if there is no depth.
    text: str


def verdict_while_waiting(silent_s: float = 0) -> Verdict:
    """For a time without a current Frame.

    `silent_s` is how long no pair has come, once the next is overdue, and 0 while the first is
    still expected.
    """
    return Verdict(*_core.verdict_while_waiting(silent_s))
