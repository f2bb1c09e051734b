"""How long a design takes, found by playing it on the virtual clock."""

from collections.abc import Sequence

from conditions.plan import Row
from experiment.enrol import opening_entries
from experiment.log import Entry
from experiment.record import Options, SessionRecord
from experiment.robot import RobotStage
from experiment.session import Session
from experiment.study import Study
from experiment.visit import visit

_TYPICAL_RT_S = {"rewards": 0.7, "ultimatum": 1.8}


class _SteadyPerson:
    def __init__(self, rt_s: float) -> None:
        self._rt_s = rt_s

    def choose(self, trial: Row, earlier: Sequence[Row]) -> tuple[int, float]:
        return 0, self._rt_s

    def rate_offer(self, trial: Row) -> tuple[int, float]:
        return 4, self._rt_s

    def rate_partner(self, partner: str, trait: str) -> int:
        return 50


class _NoLog:
    def write(self, entry: Entry) -> None: ...
    def sync(self) -> None: ...


def session_minutes(study: Study) -> float:
    """For a person who reads at an ordinary pace and takes no rest."""
    design = study.design
    record = SessionRecord(opening_entries(study, "estimate", "simulated", Options(), design.conditions[0]))
    stage = RobotStage(_SteadyPerson(_TYPICAL_RT_S[design.task_name]), record)
    visit(Session(design, record, _NoLog(), stage))
    return stage.now_s() / 60
