"""A shared-rewards study cut down to two minutes."""

import tempfile
import time
from pathlib import Path

from conditions.design import preset_design
from experiment.machine import state_folder
from experiment.study import Study

_CHANGES = {
    "task.blocks": 2,
    "task.iterations": 8,
    "task.advantageous_shares": [60, 80, 100],
    "task.disadvantageous_shares": [20, 30, 40],
    "timing.fixation_s": 0.5,
    "timing.deadline_s": 2.0,
    "timing.feedback_s": 1.0,
    "texts.block_pictures": "You will see these pictures one at a time. Press one of {keys} for each. What a key pays "
    "depends on the picture, and every reward is split with a partner. Escape pauses.",
}


def demo_study(short: bool) -> Study:
    """A new one each time, out of the way of the user's own folders."""
    folder = tempfile.mkdtemp(prefix=time.strftime("demo-%Y%m%d-"), dir=state_folder())
    return Study.create(Path(folder), preset_design("rewards-1", _CHANGES if short else None))
