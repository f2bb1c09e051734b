"""A study's trials, participants and data dictionary, for other programs."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from conditions.columns import PERSON_COLUMNS, TRIAL_COLUMNS, TaskName
from conditions.errors import UserError
from conditions.plan import Row
from experiment.bids import write_bids
from experiment.csv_tables import DICTIONARY_COLUMNS, dictionary, write_csv
from experiment.files import check_output, replacing
from experiment.kept import read_kept
from experiment.progress import Progress, silent
from experiment.record import KINDS, Kind, SessionRecord
from experiment.roster import read_roster
from experiment.study import Study

SHEET_ROWS = 1_048_575
"""What a worksheet holds under its heading."""

_Table = tuple[str, list[str], Iterable[Row]]


def export(
    study: Study, out: Path, form: str | None = None, all_kinds: bool = False, progress: Progress = silent
) -> str:
    """`form` is csv, xlsx or bids; without it the path's ending decides. Returns what was written, in words."""
    ending = out.suffix.lower().removeprefix(".")
    form = form or ("xlsx" if ending == "xlsx" else "csv")
    if ending in _WRITERS and ending != form:
        raise UserError(f"{out} ends in .{ending}, but the format is {form}. Change one of them.")
    check_output(out)
    kinds: tuple[Kind, ...] = KINDS if all_kinds else ("real",)
    if form == "xlsx":
        rows = sum(each.trials_done for each in read_roster(study, kinds, progress) if each.state != "withdrawn")
        if rows > SHEET_ROWS:
            raise UserError(f"A worksheet holds {SHEET_ROWS:,} trials, and this study has {rows:,}. Export it as CSV.")
    aside = len(study.folders(kind for kind in KINDS if kind not in kinds))
    hint = f" Pilot and simulated sessions ({aside}) are left aside unless you ask for them (--all)." if aside else ""
    records = read_kept(study.folders(kinds), progress)
    if (first := next(records, None)) is None:
        raise UserError(f"{study.folder} has no {'real ' * (not all_kinds)}sessions to export.{hint}")
    written = _WRITERS[form](out, first.task_name, chain([first], records))
    return f"Wrote {', '.join(map(str, written))}.{hint}"


def _tables(task: TaskName, records: Iterable[SessionRecord]) -> list[_Table]:
    """To be written in this order: one session is in memory at a time, and the people are gathered on the way."""
    people: list[Row] = []

    def trials() -> Iterator[Row]:
        for record in records:
            people.append(record.person())
            yield from record.trials()

    return [
        ("trials", [column.name for column in TRIAL_COLUMNS[task]], trials()),
        ("participants", [column.name for column in PERSON_COLUMNS], people),
        ("dictionary", list(DICTIONARY_COLUMNS), dictionary(task)),
    ]


def _write_csv(out: Path, task: TaskName, records: Iterable[SessionRecord]) -> list[Path]:
    tables = _tables(task, records)
    if out.is_dir():
        paths = [out / f"{title}.csv" for title, _, _ in tables]
    else:
        paths = [out, *(out.with_name(f"{out.stem}_{title}.csv") for title, _, _ in tables[1:])]
    for path, (_, names, rows) in zip(paths, tables, strict=True):
        write_csv(path, names, rows)
    return paths


def _write_xlsx(out: Path, task: TaskName, records: Iterable[SessionRecord]) -> list[Path]:
    from tempfile import TemporaryDirectory

    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # Rows wait in temporary files, which must not outlast an export that fails.
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as spool,
        replacing(out) as draft,
        draft.open("wb") as file,
    ):
        book = Workbook(file, {"constant_memory": True, "tmpdir": spool, "use_zip64": True})
        # The text format keeps 007 or =1+1 as it is even when someone edits the cell.
        bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        for title, names, rows in _tables(task, records):
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 1)
            for place, name in enumerate(names):
                sheet.set_column(place, place, max(len(name) + 2, 13))
                sheet.write_string(0, place, name, bold)
            for line, row in enumerate(rows, 1):
                for place, cell in enumerate(map(row.get, names)):
                    if isinstance(cell, str):
                        sheet.write_string(line, place, cell, text)
                    elif cell is not None:
                        sheet.write_number(line, place, cell + 0)  # A flag may be a bool.
        try:
            book.close()
        except FileCreateError as error:  # It wraps the system's error, which `replacing` explains.
            raise error.args[0] from error
    return [out]


_WRITERS: dict[str, Callable[[Path, TaskName, Iterable[SessionRecord]], list[Path]]] = {
    "csv": _write_csv,
    "xlsx": _write_xlsx,
    "bids": write_bids,
}
