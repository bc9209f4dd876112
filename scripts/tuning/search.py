"""The search for a preset's parameters, by CMA-ES (Hansen's `cma` package)."""

from __future__ import annotations

import math
import warnings
from fnmatch import fnmatch
from typing import Callable, Iterator, Sequence

from matcher import Matcher, Parameter, Refused

# Left alone unless they are asked for: the blocks and the levels; p1 and p2, which only say what the
# options scale from; the caps, which are on the fused engine's limit; and what no figure sees.
FIXED = "paired_rows scale_shift p1 p2 *.cap confidence_gain".split()


def choose(parameters: dict[str, Parameter], patterns: Sequence[str]) -> list[str]:
    """The names that match. With no patterns, all that are not FIXED or switched off with a 0."""
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in parameters):
            raise Refused(f"no parameter's name matches {pattern}")
    names = [name for name in parameters if any(fnmatch(name, p) for p in patterns or FIXED)]
    if not patterns:
        names = [name for name, each in parameters.items() if name not in names and each.value]
    if len(names) < 2:
        raise Refused("a search needs two parameters or more; try one with score --set")
    return names


def improvements(
    start: Matcher, names: list[str], loss: Callable[[Matcher], float], count: int, spread: float
) -> Iterator[tuple[int, float, Matcher]]:
    """Tries `count` candidates, and yields each best so far with its number and its loss.

    The first is `start` itself. A first step is `spread` times a value, and at least 1.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That it cannot plot.
        import cma

    parameters = start.parameters()
    values, least, most = zip(*(parameters[name] for name in names))
    options = {
        "CMA_stds": [max(spread * abs(value), 1) for value in values],
        "bounds": [[low - 0.49 for low in least], [high + 0.49 for high in most]],
        "integer_variables": list(range(len(names))),
        "seed": 1,
        "verbose": -9,
    }
    strategy = cma.CMAEvolutionStrategy(values, 1, options)
    best, tried = loss(start), 0
    yield tried, best, start
    while not strategy.stop():
        points, losses = strategy.ask(), []
        for point in points:
            if tried == count:
                return
            tried += 1
            candidate = start.changed({name: round(x) for name, x in zip(names, point)})
            losses.append(loss(candidate) if is_allowed(candidate) else math.inf)
            if losses[-1] < best:
                best = losses[-1]
                yield tried, best, candidate
        strategy.tell(points, [min(each, 1e9) for each in losses])


def is_allowed(candidate: Matcher) -> bool:
    """Some limits hold between parameters, so bounds on each cannot keep them."""
    try:
        candidate.parameters()
    except Refused:
        return False
    return True
