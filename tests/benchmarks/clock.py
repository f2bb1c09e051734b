"""What the benchmarks of the commands and of the windows share."""

import time

import numpy as np

REPEATED_UNDER_S = 10
"""Longer work is all computing, so it is timed only cold."""


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def cold_and_warm(measure):
    """`measure` takes the round, 0 or 1, and gives its seconds and one more figure, of which the greater is kept."""
    cold_s, figure = measure(0)
    warm_s, again = measure(1) if cold_s < REPEATED_UNDER_S else (None, figure)
    return cold_s, warm_s, max(figure, again)


def shows_words(screen):
    """Smoothed letters bring many shades, and an empty window few."""
    return np.count_nonzero(np.bincount(screen.pixels[::3, ::3, 0].ravel())) > 20


def shows_task(screen):
    return shows_words(screen) and (screen.pixels[::9, ::9, 0] > 200).mean() < 0.1
