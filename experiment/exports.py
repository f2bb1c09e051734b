"""A study's trials, participants and data dictionary, for other programs."""

import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from conditions.columns import TaskName
from conditions.errors import UserError
from conditions.plan import Row
from experiment.bids import tsv_lines, write_bids
from experiment.csv_tables import csv_lines, dictionary, trial_names, write_csv, write_lines
from experiment.files import check_output, replacing
from experiment.kept import Form, Kept, read_kept
from experiment.progress import Progress, silent
from experiment.record import KINDS, Cells, Kind, cells_of
from experiment.roster import read_roster
from experiment.study import Study

SHEET_ROWS = 1_048_575
"""What a worksheet holds under its heading."""
_TITLES = ("trials", "participants", "dictionary")


def export(
    study: Study, out: Path, form: str | None = None, all_kinds: bool = False, progress: Progress = silent
) -> str:
    """`form` is csv, xlsx or bids; without it the path's ending decides. Returns what was written, in words."""
    ending = out.suffix.lower().removeprefix(".")
    form = form or ("xlsx" if ending == "xlsx" else "csv")
    if ending in _FORMATS and ending != form:
        raise UserError(f"{out} ends in .{ending}, but the format is {form}. Change one of them.")
    check_output(out)
    kinds: tuple[Kind, ...] = KINDS if all_kinds else ("real",)
    if form == "xlsx":
        rows = sum(each.trials_done for each in read_roster(study, kinds, progress) if each.state != "withdrawn")
        if rows > SHEET_ROWS:
            raise UserError(f"A worksheet holds {SHEET_ROWS:,} trials, and this study has {rows:,}. Export it as CSV.")
    aside = len(study.folders(kind for kind in KINDS if kind not in kinds))
    hint = f" Pilot and simulated sessions ({aside}) are left aside unless you ask for them (--all)." if aside else ""
    prepare, write = _FORMATS[form]
    sessions = read_kept(study.folders(kinds), prepare, progress)
    if (first := next(sessions, None)) is None:
        raise UserError(f"{study.folder} has no {'real ' * (not all_kinds)}sessions to export.{hint}")
    written = write(out, first.task, chain([first], sessions))
    return f"Wrote {', '.join(map(str, written))}.{hint}"


def _trials(sessions: Iterable[Kept[Form]], people: list[Row]) -> Iterator[Form]:
    """Few sessions are in memory at a time, so the people are gathered on the way."""
    for session in sessions:
        people.append(session.person)
        yield session.trials


def _write_csv(out: Path, task: TaskName, sessions: Iterable[Kept[str]]) -> list[Path]:
    if out.is_dir():
        paths = [out / f"{title}.csv" for title in _TITLES]
    else:
        paths = [out, *(out.with_name(f"{out.stem}_{title}.csv") for title in _TITLES[1:])]
    people: list[Row] = []
    write_lines(paths[0], trial_names(task), _trials(sessions, people))
    write_csv(paths[1], cells_of(people))
    write_csv(paths[2], dictionary(task))
    return paths


def _write_xlsx(out: Path, task: TaskName, sessions: Iterable[Kept[Cells]]) -> list[Path]:
    from tempfile import TemporaryDirectory

    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # Rows wait in temporary files, which must not outlast an export that fails.
    with TemporaryDirectory(ignore_cleanup_errors=True) as spool, replacing(out) as draft:
        zipped = io.BytesIO()  # On a full disk, XlsxWriter would leave its zip file open, to fail again at exit.
        book = Workbook(zipped, {"constant_memory": True, "tmpdir": spool, "use_zip64": True})
        people: list[Row] = []
        _add_sheet(book, _TITLES[0], _trials(sessions, people))
        _add_sheet(book, _TITLES[1], [cells_of(people)])
        _add_sheet(book, _TITLES[2], [dictionary(task)])
        try:
            book.close()
        except FileCreateError as error:  # It wraps the system's error, which `replacing` explains.
            raise error.args[0] from error
        draft.write_bytes(zipped.getbuffer())
    return [out]


def _add_sheet(book: Any, title: str, parts: Iterable[Cells]) -> None:
    sheet, parts = book.add_worksheet(title), iter(parts)
    # The text format keeps 007 or =1+1 as it is even when someone edits the cell.
    bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    sheet.freeze_panes(1, 1)
    for place, name in enumerate(first := next(parts)):
        sheet.set_column(place, place, max(len(name) + 2, 13))
        sheet.write_string(0, place, name, bold)
    rows = chain.from_iterable(zip(*cells.values(), strict=True) for cells in chain([first], parts))
    for line, row in enumerate(rows, 1):
        for place, cell in enumerate(row):
            if isinstance(cell, str):
                sheet.write_string(line, place, cell, text)
            elif cell is not None:
                sheet.write_number(line, place, cell + 0)  # A flag may be a bool.


_FORMATS: dict[str, tuple[Callable[[Cells], Any], Callable[[Path, TaskName, Iterable[Kept]], list[Path]]]] = {
    "csv": (csv_lines, _write_csv),
    "xlsx": (dict, _write_xlsx),
    "bids": (tsv_lines, write_bids),
}
"""What each makes of a session's trials, and how it writes them all."""
