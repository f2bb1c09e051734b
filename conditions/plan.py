"""A person's plan: all of a session's chance, drawn before its first screen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from conditions.design import Design
from conditions.errors import UserError
from conditions.rewards import plan as rewards
from conditions.rewards.design import RewardsDesign
from conditions.ultimatum import plan as ultimatum

Row = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    condition: str
    trials: dict[str, np.ndarray]
    """Columns of equal length, in the order shown."""
    ratings: list[tuple[str, str]] = field(default_factory=list)
    """The partners and traits to rate afterwards, in order."""

    def __len__(self) -> int:
        return len(self.trials["trial"])

    def rows(self) -> list[Row]:
        """Each trial in plain Python values, with its `index` in the plan."""
        columns = {"index": range(len(self))} | {name: column.tolist() for name, column in self.trials.items()}
        return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]

    def to_json(self) -> Row:
        trials = {name: column.tolist() for name, column in self.trials.items()}
        return {"condition": self.condition, "trials": trials, "ratings": self.ratings}

    @classmethod
    def from_json(cls, stored: Row) -> Self:
        trials = {name: np.array(column) for name, column in stored["trials"].items()}
        return cls(stored["condition"], trials, [(partner, trait) for partner, trait in stored["ratings"]])


def check_condition(design: Design, condition: str) -> None:
    if condition not in design.conditions:
        raise UserError(f"There is no condition {condition!r}. Choose {' or '.join(design.conditions)}.")


def make_plan(design: Design, condition: str, seed: int, pictures: Mapping[str, Sequence[str]]) -> Plan:
    """`pictures` names each category's pictures, as `stimuli.pictures.picture_names` does."""
    check_condition(design, condition)
    rng = np.random.default_rng(seed)
    if isinstance(design, RewardsDesign):
        trials = rewards.draw_trials(design, condition, rng, pictures)
        return Plan(condition, trials, rewards.draw_ratings(trials, rng))
    return Plan(condition, ultimatum.draw_trials(design, condition, rng))
