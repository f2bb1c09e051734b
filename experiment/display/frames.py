"""When screens are due: by whole frames where there is vsync, and by the clock where there is none."""

import math
import time
from collections.abc import Callable
from statistics import median

from experiment.stage import Flip

DRAWING_S = 0.004
"""With vsync, a frame that comes this long after a key can be reached."""
CLOCK_TOLERANCE_S = 0.008
"""Without vsync, a screen is late past this."""


def measure_frame_s(flip: Callable[[], float]) -> float | None:
    """The screen's frame period, or None if flips do not wait for it."""

    def intervals(count: int, idle_s: float = 0) -> list[float]:
        times = [flip()]
        for _ in range(count):
            time.sleep(idle_s)
            times.append(flip())
        return [after - before for before, after in zip(times, times[1:], strict=False)]

    rough_s = median(intervals(20))
    # Slow drawing is regular too, but only a real refresh keeps its pace when we idle for part of each frame.
    if not 1 / 550 < rough_s < 1 / 20 or abs(median(intervals(20, idle_s=rough_s / 3)) - rough_s) > rough_s / 8:
        return None
    spans = intervals(round(1 / rough_s))
    return sum(spans) / sum(round(span / rough_s) for span in spans)


class Schedule:
    def __init__(self, frame_s: float | None) -> None:
        self.frame_s = frame_s
        self._due_s: float | None = None
        self._since_s = time.perf_counter()

    def request_at_s(self) -> float:
        """When to ask for the next flip. Half a frame early lands on the due frame, whatever the jitter."""
        return self._since_s if self._due_s is None else self._due_s - (self.frame_s or 0) / 2

    def at_once(self, since_s: float) -> None:
        """The screen ended at this moment, as by a key, so the next is due as soon as it can be drawn."""
        self._due_s, self._since_s = None, since_s

    def flipped(self, name: str, onset_s: float, duration_s: float | None) -> Flip:
        if self._due_s is None:
            due_s, tolerance_s = self._since_s, self.frame_s + DRAWING_S if self.frame_s else CLOCK_TOLERANCE_S
        else:
            due_s, tolerance_s = self._due_s, self.frame_s / 2 if self.frame_s else CLOCK_TOLERANCE_S
        late = onset_s - due_s > tolerance_s
        if duration_s is None:
            self.at_once(onset_s)
            return Flip(name, due_s, onset_s, late)
        if self.frame_s:
            duration_s = max(1, math.floor(duration_s / self.frame_s + 0.5)) * self.frame_s
        # By the clock, counting from the due time keeps small delays from adding up. A late screen gets its full time.
        start_s = onset_s if self.frame_s or late or self._due_s is None else due_s
        self._due_s = start_s + duration_s
        return Flip(name, due_s, onset_s, late, round(duration_s, 6))
