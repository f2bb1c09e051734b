"""Reading a study, a session's folder or anybody's trial table into a checked Dataset."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from analysis.dataset import Dataset
from analysis.request import TableOptions
from analysis.tables.cells import OUR_NAMES, READABLE, parse, rename
from analysis.tables.rows import ONE_PER_PERSON, check_rows, in_order
from analysis.tables.sessions import read_sessions
from analysis.tables.sheets import read_cells
from analysis.tables.tasks import TASK_TABLES, recognise_task
from conditions.columns import TaskName
from conditions.design import PRESETS
from conditions.errors import UserError
from experiment.files import DESIGN_NAME, LOG_NAME
from experiment.progress import Progress, silent

__all__ = ["TableOptions", "header", "load", "marking", "only"]

MAY_BE_ALL_EMPTY = ("action", "reward_total", "reject")
"""A person may have answered nothing. Any other empty column is as good as absent."""


def load(path: Path, options: TableOptions | None = None, progress: Progress = silent) -> Dataset:
    options = options or TableOptions()
    if path.is_dir():
        task, trials, people, notes = read_sessions(path, options, progress)
    elif path.name in (DESIGN_NAME, LOG_NAME):
        raise UserError(f"{path} is not a trial table. Choose the folder that holds it.")
    else:
        with _naming(path):
            task, trials, people, notes = _read_table(path, options, progress)
    people, left_aside = _choose(people, options)
    trials = trials[trials.participant.isin(people.participant)]
    trials = trials.drop(
        columns=[name for name in trials if name not in MAY_BE_ALL_EMPTY and trials[name].isna().all()]
    )
    preset, inferred = _preset(task, trials, options.preset)
    if mark := marking(people):
        notes.insert(0, f"{mark}.")
    notes = [*notes, *left_aside, *inferred]
    return Dataset(trials.reset_index(drop=True), people.reset_index(drop=True), task, preset, path, tuple(notes))


def header(path: Path, options: TableOptions) -> list[str]:
    """A table's own names for its columns."""
    with _naming(path):
        return [name for name in _cells(path, options).columns if name]


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def _cells(path: Path, options: TableOptions) -> pd.DataFrame:
    return read_cells(path, (*OUR_NAMES, *filter(None, options.columns.values())))


def only(dataset: Dataset, participants: pd.Series | list[str]) -> Dataset:
    """The same data, for these people alone."""
    trials, people = (
        frame[frame.participant.isin(participants)].reset_index(drop=True) for frame in (dataset.trials, dataset.people)
    )
    return Dataset(trials, people, dataset.task, dataset.preset, dataset.source, dataset.notes)


def marking(people: pd.DataFrame) -> str:
    """What every output must say of data that are not all real, such as "Simulated data". Empty for real data."""
    kinds = set(people.kind)
    unreal = " and ".join(sorted(kinds - {"real"}))
    if not unreal:
        return ""
    return f"Includes {unreal} data" if "real" in kinds else f"{unreal.capitalize()} data"


def _read_table(
    path: Path, options: TableOptions, progress: Progress
) -> tuple[TaskName, pd.DataFrame, pd.DataFrame, list[str]]:
    progress(0, 1, f"Reading {path.name}")
    cells = _cells(path, options)
    renamed, labels = rename(cells, options)
    task = recognise_task(renamed.columns, cells.columns)
    table = TASK_TABLES[task]
    trials = pd.DataFrame(index=cells.index)
    known = [column for column in READABLE[task].values() if column.name in labels]
    for done, column in enumerate(known):
        progress(done, len(known), f"Checking {path.name}")
        values = parse(renamed[column.name], column, labels[column.name], options.missing)
        if column.name in (*MAY_BE_ALL_EMPTY, "participant", table.shown) or values.notna().any():
            trials[column.name] = values
    if "condition" in trials:
        ours = {name for kind, _ in PRESETS.values() for name in kind.conditions}
        trials["condition"] = trials.condition.mask(
            trials.condition.str.lower().isin(ours), trials.condition.str.lower()
        )
    check_rows(trials, {name: labels[name] for name in trials})

    notes = [] if "phase" in trials else ["The table has no phase column, so every row is a learning trial."]
    trials["phase"] = trials.get("phase", "learning")
    trials["condition"] = trials.condition.fillna("") if "condition" in trials else ""
    trials, reordered = in_order(trials, table.shown)
    notes += reordered + table.complete(trials)
    if "design_version" in trials:
        notes.append("An exported table does not say who was unfinished or excluded by the lab. Its study does.")
    people = trials[["participant", *trials.columns.intersection(ONE_PER_PERSON)]].drop_duplicates("participant")
    people["kind"] = people.get("kind", "real")
    return task, trials, people, notes


def _choose(people: pd.DataFrame, options: TableOptions) -> tuple[pd.DataFrame, list[str]]:
    """Keep kinds of session apart unless asked not to, and never mix designs silently."""
    notes = []
    if people.kind.nunique() > 1 and not options.all_kinds:
        unreal = people.kind != "real"
        if unreal.all():
            raise UserError("These data mix pilot and simulated people, and hold no real ones. --all includes them.")
        notes.append(f"Pilot and simulated people ({unreal.sum()}) are left aside. --all includes them.")
        people = people[~unreal]
    versions = people.get("design_version", pd.Series(dtype="str")).value_counts(sort=False)
    listing = ", ".join(f"{version} (n = {count})" for version, count in versions.items())
    if options.design_version:
        if options.design_version not in versions:
            raise UserError(f"Nobody ran the design version {options.design_version}. There are: {listing or 'none'}.")
        notes.append(f"Only design version {options.design_version} is used, of {listing}.")
        people = people[people.design_version == options.design_version]
    elif len(versions) > 1:
        notes.append(f"These people ran different designs, and are pooled: {listing}. --design-version takes one.")
    return people, notes


def _preset(task: TaskName, trials: pd.DataFrame, chosen: str | None) -> tuple[str, list[str]]:
    named = [chosen] if chosen else list(trials.get("preset", pd.Series()).dropna().unique())
    if not named:
        preset, reason = TASK_TABLES[task].infer_preset(trials)
        return preset, [f"The table names no preset, and is taken as {preset} ({reason}). --preset changes that."]
    presets = {name.lower() for name in named}
    possible = [name for name, (kind, _) in PRESETS.items() if kind.task_name == task]
    if len(presets) > 1 or not presets <= set(possible):
        raise UserError(
            f"These trials need one preset out of {', '.join(possible)}, but have {' and '.join(named)}. "
            "Choose one with --preset, or analyse each experiment's table by itself."
        )
    return presets.pop(), []
