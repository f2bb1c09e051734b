"""One person's best parameters, and how far the data let each one move. All compiled, and with no chance in it."""

import math
from functools import cache

import numpy as np

from analysis.fitting.objective import Problem, evaluate, pose
from analysis.fitting.polish import NONE_HELD, polish
from analysis.models.caching import compiled
from analysis.models.lanes import inlined

INTERVAL_DROP = 1.920729
"""Half the 95% point of chi-square with one degree of freedom."""
AGREEMENT = 0.1
_ROUGH, _FINE = 1e-4, 1e-8


@cache
def screen_points(count: int, effort: float) -> np.ndarray:
    """The same for everyone. Some lie on the bounds, as many optima do."""
    return np.random.default_rng(0).uniform(-0.05, 1.05, (int(512 * effort), count)).clip(0, 1)


@compiled
def search(
    address: int, trials: np.ndarray, people: np.ndarray, space: np.ndarray, odds: int,
    screen: np.ndarray, seeds: np.ndarray, halvings: int,
) -> tuple[np.ndarray, float, int]:  # fmt: skip
    """Rows for the best point and its profile intervals' two ends, its cost, and how many starts reached it."""
    problem, count = pose(address, trials, people, space, odds), len(space)
    costs = np.empty(len(screen))
    evaluate(problem, screen, costs)
    starts = len(seeds) + max(4, len(screen) // 32)
    ends, reached = np.empty((starts, count)), np.empty(starts)
    for start in range(starts):
        if start < len(seeds):
            _copy(seeds[start], ends[start])
        else:
            pick = costs.argmin() if start % 2 else start
            _copy(screen[pick], ends[start])
            costs[pick] = math.inf
        reached[start] = polish(problem, ends[start], NONE_HELD, _ROUGH)
    found = np.empty((3, count))
    _copy(ends[reached.argmin()], found[0])
    cost = polish(problem, found[0], NONE_HELD, _FINE)
    agreeing = 0
    for start in range(starts):
        agreeing += reached[start] < cost + AGREEMENT
    for axis in range(count):
        found[1, axis] = found[2, axis] = found[0, axis]
    return found, cost, agreeing


@inlined
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    # Assigning a slice would add seconds of compilation, for the sake of its error message.
    for index in range(len(source)):
        target[index] = source[index]
