"""Tables as CSV, with their data dictionary."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from conditions.columns import PERSON_COLUMNS, TRIAL_COLUMNS, TaskName
from conditions.plan import Row
from experiment.files import replacing
from experiment.record import SessionRecord

DICTIONARY_COLUMNS = ("table", "column", "type", "unit", "values", "meaning")


def as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running typed text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_csv(
    path: Path, names: Sequence[str], rows: Iterable[Row], delimiter: str = ",", line_end: str = "\r\n"
) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator=line_end)
        writer.writerow(names)
        writer.writerows([as_text(row[name]) for name in names] for row in rows)


def dictionary(task: TaskName) -> list[Row]:
    rows = []
    for table, columns in (("trials", TRIAL_COLUMNS[task]), ("participants", PERSON_COLUMNS)):
        for column in columns:
            kind = {str: "text", int: "whole number", float: "number"}[column.type]
            limits = [
                f"{word} {limit}" for word, limit in (("from", column.low), ("to", column.high)) if limit is not None
            ]
            values = " or ".join(map(str, column.allowed)) or " ".join(limits)
            cells = (table, column.name, kind, column.unit, values, column.meaning)
            rows.append(dict(zip(DICTIONARY_COLUMNS, cells, strict=True)))
    return rows


def write_session_tables(folder: Path, record: SessionRecord) -> None:
    """The tables that lie beside a log. They can be made from it again at any time."""
    write_csv(folder / "trials.csv", [column.name for column in TRIAL_COLUMNS[record.task_name]], record.trials())
    write_csv(folder / "participants.csv", [column.name for column in PERSON_COLUMNS], [record.person()])
    write_csv(folder / "dictionary.csv", DICTIONARY_COLUMNS, dictionary(record.task_name))
