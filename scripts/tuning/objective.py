"""What the search minimises: a weighted sum of figures, plus a fine for each goal that is missed."""

from __future__ import annotations

import re
from typing import NamedTuple

from matcher import Refused
from scores import Figures

# For a unit of each figure, in every row that has it. A wrong value costs three times what a right
# one gains, so a pixel should have a value only if that is right three times out of four.
WEIGHTS = {
    "right": -1.0,
    "wrong": 3.0,
    "close": -0.3,
    "flying": 1.0,
    "phantom": 0.0005,
    "d1": 5.0,
    "bad1": 2.0,
}

# How much worse than the baseline a figure may get, unless it has a goal of its own.
SLACK = {"right": 1.0, "wrong": 0.3, "d1": 0.0, "bad1": 0.0}

# A missed goal costs this many times its figure's weight.
FINE = 10


class Goal(NamedTuple):
    figure: str
    sign: int  # 1 for at most, -1 for at least.
    bound: float

    def missed_by(self, figures: Figures) -> float:
        return max(self.sign * (figures[self.figure] - self.bound), 0)

    def __str__(self) -> str:
        return f"{self.figure}{'<=' if self.sign > 0 else '>='}{self.bound:.2f}"


def kind_of(figure: str) -> str:
    return figure.rpartition(".")[2]


def parse_goal(text: str) -> Goal:
    match = re.fullmatch(r"(\S+?) *([<>])= *(\d+\.?\d*)", text)
    if match is None:
        raise Refused(f"the goal '{text}' is not like steps.right>=96 or fence.wrong<=15")
    return Goal(match[1], 1 if match[2] == "<" else -1, float(match[3]))


class Objective:
    def __init__(self, baseline: Figures, goals: list[Goal]) -> None:
        by_figure = {}
        for figure, value in baseline.items():
            if (kind := kind_of(figure)) in SLACK:
                sign = 1 if WEIGHTS[kind] > 0 else -1
                by_figure[figure] = Goal(figure, sign, value + sign * SLACK[kind])
        for goal in goals:
            if goal.figure not in baseline:
                raise Refused(f"the goal {goal} is for a figure that is not scored")
            by_figure[goal.figure] = goal
        self.goals = list(by_figure.values())

    def missed(self, figures: Figures) -> list[Goal]:
        return [goal for goal in self.goals if goal.missed_by(figures) > 0]

    def __call__(self, figures: Figures) -> float:
        loss = sum(WEIGHTS.get(kind_of(name), 0) * value for name, value in figures.items())
        for goal in self.goals:
            loss += FINE * abs(WEIGHTS.get(kind_of(goal.figure), 1)) * goal.missed_by(figures)
        return loss
