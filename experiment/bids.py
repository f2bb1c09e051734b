"""A study as a behavioural BIDS dataset."""

import json
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from itertools import count
from pathlib import Path

from conditions.columns import PERSON_COLUMNS, TRIAL_COLUMNS, Column, TaskName
from conditions.design import design_text
from conditions.errors import UserError
from conditions.plan import Row
from experiment.csv_tables import write_csv
from experiment.files import check_output, replacing
from experiment.record import SessionRecord

BIDS_VERSION = "1.10.0"
_DESCRIPTION = "dataset_description.json"
_SOFTWARE = {"SoftwareName": "Fairlab"}
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_UNITS = {"years": "year"}
_README = """Behavioural data from the {task} task, exported by Fairlab.

Each participant's trials are in sub-*/beh/, and task-{task}_beh.json explains their columns. participants.tsv has one
row for each session, with the study's own ID under `participant`. It also lists those who did not finish or were
excluded: see `state` and `excluded`. code/ holds each version of the design that was run.

In text, a line break is written \\n, a tab \\t and a backslash \\\\.
"""


def write_bids(out: Path, task: TaskName, records: Iterable[SessionRecord]) -> list[Path]:
    """An earlier export is brought up to date. What the lab added to it stays, as do its README and description."""
    ours = out / f"task-{task}_beh.json"
    check_output(ours)
    if out.is_file() or (out.is_dir() and any(out.glob("[!.]*")) and not _is_ours(out, ours)):
        raise UserError(f"{out} holds something other than a BIDS export of this experiment. Choose a new folder.")
    _write_json(ours, {"TaskName": task, "StimulusPresentation": _SOFTWARE} | _described(TRIAL_COLUMNS[task]))
    _describe_dataset(out, task)
    stale = set(out.glob(f"sub-*/beh/sub-*_task-{task}_beh.tsv"))
    people: dict[str, Row] = {}
    designs = {}
    for record in records:
        label = _label(record.participant, people)
        people[label.casefold()] = {"participant_id": label, **record.person()}
        if record.start["design_version"] not in designs:
            designs[record.start["design_version"]] = record.design
        path = out / label / "beh" / f"{label}_task-{task}_beh.tsv"
        _write_tsv(path, [column.name for column in TRIAL_COLUMNS[task]], record.trials())
        stale.discard(path)
    for path in stale:
        path.unlink()
        for folder in path.parents[:2]:
            if not any(folder.iterdir()):
                folder.rmdir()
    _write_tsv(out / "participants.tsv", ["participant_id", *(each.name for each in PERSON_COLUMNS)], people.values())
    _write_json(out / "participants.json", _described(PERSON_COLUMNS))
    for name, design in designs.items():
        _write_text(out / "code" / f"design-{name}.toml", design_text(design))
    return [out]


def _is_ours(out: Path, sidecar: Path) -> bool:
    marked = any(path.is_file() and b'"Fairlab"' in path.read_bytes() for path in (sidecar, out / _DESCRIPTION))
    return marked and set(out.glob("task-*_beh.json")) <= {sidecar}


def _describe_dataset(out: Path, task: TaskName) -> None:
    """These two are the lab's to complete. They hold nobody's data, so they are not listed for withdrawals."""
    description = {
        "Name": out.resolve().name,
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "Fairlab", "Version": version("fairlab")}],
    }
    for name, text in (("README", _README.format(task=task)), (_DESCRIPTION, json.dumps(description, indent=2))):
        if not (out / name).exists():
            (out / name).write_text(text, encoding="utf-8")


def _label(participant: str, taken: dict[str, Row]) -> str:
    """BIDS allows only letters and digits, so P-01 and P01 need telling apart."""
    plain = "sub-" + re.sub(r"[^A-Za-z0-9]", "", participant)
    labels = (plain if number == 1 else f"{plain}x{number}" for number in count(1))
    return next(label for label in labels if label.casefold() not in taken)


def _described(columns: Iterable[Column]) -> dict[str, object]:
    return {
        column.name: {"Description": column.meaning}
        | ({"Units": _UNITS.get(column.unit, column.unit)} if column.unit else {})
        for column in columns
    }


def _write_tsv(path: Path, names: Sequence[str], rows: Iterable[Row]) -> None:
    def cell(value: object) -> object:
        return "n/a" if value is None or value == "" else value.translate(_ESCAPES) if isinstance(value, str) else value

    write_csv(path, names, ({name: cell(row[name]) for name in names} for row in rows), "\t", "\n")


def _write_json(path: Path, content: dict[str, object]) -> None:
    _write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
