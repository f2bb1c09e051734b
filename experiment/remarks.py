"""What the lab says about a session: a note, an exclusion, a corrected ID. They lie beside the untouched log."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from experiment.stored import read_stored, store

REMARKS_NAME = "remarks.json"
Subject = Literal["note", "excluded", "participant"]


@dataclass(frozen=True, order=True)
class Remark:
    number: int
    """One more than any that its writer had seen, so that the order does not rest on the booths' clocks."""
    at: str
    column: Subject
    value: str


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def read_remarks(folder: Path) -> list[Remark]:
    return [Remark(**each) for each in read_stored(folder / REMARKS_NAME).get("remarks", [])]


def write_remarks(folder: Path, remarks: Iterable[Remark]) -> None:
    store(folder / REMARKS_NAME, remarks=[asdict(remark) for remark in sorted(remarks)])


def add_remark(folder: Path, column: Subject, value: str) -> None:
    remarks = read_remarks(folder)
    number = max((remark.number for remark in remarks), default=0) + 1
    write_remarks(folder, [*remarks, Remark(number, now(), column, value)])


def in_force(remarks: Iterable[Remark]) -> dict[str, str]:
    """The last word on each column of the participants' table. An empty one takes the earlier ones back."""
    last: dict[str, str] = {remark.column: remark.value for remark in sorted(remarks)}
    return {column: value for column, value in last.items() if value}
