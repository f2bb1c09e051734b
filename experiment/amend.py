"""The lab's changes to the record: a note, an exclusion, a corrected ID."""

from contextlib import suppress
from pathlib import Path

from conditions.errors import UserError
from experiment.csv_tables import write_session_tables
from experiment.log import locked, sync_folder
from experiment.record import read_session
from experiment.remarks import Subject, add_remark
from experiment.study import Study, clean_id


def set_note(study: Study, participant: str, note: str) -> None:
    _remark(study, participant, "note", note.strip())


def exclude(study: Study, participant: str, reason: str) -> None:
    if not reason.strip():
        raise UserError("An exclusion needs its reason, which goes into the participants' table. Give one.")
    _remark(study, participant, "excluded", reason.strip())


def include(study: Study, participant: str) -> None:
    _remark(study, participant, "excluded", "")


def correct_id(study: Study, participant: str, corrected: str) -> None:
    """The log keeps the ID that was typed, and the remarks keep each change."""
    with study.changing():
        folder = study.session_folder(participant)
        if study.find(corrected) != folder:
            study.check_free(corrected)
        folder = rename_session(folder, clean_id(corrected))
        add_remark(folder, "participant", folder.name)
        renew_tables(folder)


def rename_session(folder: Path, name: str) -> Path:
    with locked(folder):  # Only to see that it is not running: Windows renames no folder with an open file.
        pass
    folder = folder.rename(folder.with_name(name))
    sync_folder(folder.parent)
    return folder


def renew_tables(folder: Path) -> None:
    with suppress(UserError):  # They are a convenience, and one that is open in Excel must not stop the change.
        write_session_tables(folder, read_session(folder))


def _remark(study: Study, participant: str, column: Subject, value: str) -> None:
    with study.changing():
        folder = study.session_folder(participant)
        add_remark(folder, column, value)
        renew_tables(folder)
