"""A cohort's likelihood with its exact gradient, from the same rule as everything else."""

import math

import numpy as np

from analysis.models.caching import compiled
from analysis.models.cohort import LAYOUTS, Cohort
from analysis.models.duals import Dual, parts
from analysis.models.kernel import call, kernel
from analysis.models.lanes import WIDTH, Lanes, aligned, first, inlined, shaped
from analysis.models.mistakes import explaining
from analysis.models.model import Model
from analysis.models.rule import MISSED, Number

Prepared = tuple[int, np.ndarray, np.ndarray, int]


def prepare(model: Model, cohort: Cohort) -> Prepared:
    """The first argument of `nll_and_gradient`. It is only read, so threads may share it."""
    with explaining(model, cohort):
        return kernel(model, Dual), cohort.trials, cohort.people, LAYOUTS[model.task].actions - 1


@compiled
def nll_and_gradient(prepared: Prepared, parameters: np.ndarray, nll: np.ndarray, gradient: np.ndarray) -> None:
    """Fill `nll[person]` and `gradient[person, parameter]` for `parameters[person, parameter]`, bounds or no bounds."""
    address, trials, people, odds = prepared
    count, most = parameters.shape[1], 0
    for person in people:
        most = max(most, person.stop - person.start)
    floats, room = aligned((count + 2) * WIDTH), aligned(2 * odds * (most // WIDTH + 1) * WIDTH)
    log_odds, rows = shaped(aligned(most * odds * WIDTH), Dual, (most, odds)), np.empty(most, np.uintp)
    sums = shaped(floats[count * WIDTH :], Lanes, (2,))
    for index, person in enumerate(people):
        for skipped in range(0, count, WIDTH - 1):
            for parameter in range(count):
                for lane in range(WIDTH):
                    floats[parameter * WIDTH + lane] = lane == parameter - skipped + 1
                floats[parameter * WIDTH] = parameters[index, parameter]
            call(address, floats, trials, person, log_odds)
            own = trials[person.start : person.stop]
            sums[0], sums[1] = (
                _score(log_odds, own, room, rows, 1) if odds == 1 else _score(log_odds, own, room, rows, 2)
            )
            nll[index] = floats[count * WIDTH : (count + 1) * WIDTH].sum()
            for lane in range(1, min(WIDTH, count - skipped + 1)):
                gradient[index, skipped + lane - 1] = floats[(count + 1) * WIDTH + lane]


@inlined
def _score(
    log_odds: np.ndarray, trials: np.ndarray, room: np.ndarray, rows: np.ndarray, odds: int
) -> tuple[Number, Number]:
    """The nll, spread over lanes, and its derivatives. The exponentials are taken eight trials at a time."""
    stride, scored = len(room) // (2 * odds), 0
    for row in range(len(trials)):
        trial, rows[scored] = trials[row], row
        for action in range(odds):
            room[np.uintp(action * stride + scored)] = first(log_odds[row, action])
            room[np.uintp((odds + action) * stride + scored)] = trial.choice == action + 1
        scored += trial.counts & (trial.choice != MISSED)
    for padding in range(scored, scored + WIDTH - scored % WIDTH):
        for action in range(odds):
            room[action * stride + padding], room[(odds + action) * stride + padding] = -1e3, 0.0
    lanes, excess, product = shaped(room, Lanes, (2 * odds, stride // WIDTH)), 0.0, 1.0
    for batch in range(scored // WIDTH + 1):
        top = max(max(lanes[0, batch], lanes[odds - 1, batch]), 0.0)
        total = math.exp(-top)
        for action in range(odds):
            excess -= lanes[odds + action, batch] * lanes[action, batch]
            lanes[action, batch] = math.exp(lanes[action, batch] - top)
            total += lanes[action, batch]
        excess, product, share = excess + top, product * total, 1 / total
        for action in range(odds):
            lanes[action, batch] = lanes[action, batch] * share - lanes[odds + action, batch]
        if batch % 512 == 511:
            excess, product = excess + math.log(product), 1.0
    slopes = 0.0
    for index in range(scored):
        term = parts(log_odds[rows[index], 0]) * room[index]
        slopes += term + parts(log_odds[rows[index], 1]) * room[np.uintp(stride + index)] if odds == 2 else term
    return excess + math.log(product), slopes
