"""The one way that exports and analyses read sessions: with the lab's remarks, and without anyone who is withdrawn."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from conditions.errors import UserError
from experiment.progress import Progress, silent
from experiment.record import SessionRecord, read_session
from experiment.study import Study, key_in


def read_kept(folders: Sequence[Path], progress: Progress = silent) -> Iterator[SessionRecord]:
    """`folders` are sessions of one study. A person who is out but not yet deleted, after a crash, is passed over."""
    withdrawals = Study(folders[0].resolve().parent.parent.parent).withdrawals() if folders else []
    seen: dict[str, Path] = {}
    tasks: dict[str, str] = {}
    for done, folder in enumerate(folders):
        progress(done, len(folders), "Reading sessions")
        key = key_in(folder)
        if any(each.covers(folder.name, key) for each in withdrawals):
            continue
        record = read_session(folder)
        if record.removal_reason:
            continue
        if (first := seen.setdefault(record.participant.casefold(), folder)) != folder:
            raise UserError(f"{first} and {folder} both hold {record.participant}. Move one of them out of the study.")
        tasks.setdefault(record.task_name, record.participant)
        if len(tasks) > 1:
            raise UserError(
                f"{' and '.join(tasks.values())} ran different experiments, which share no table. Move the sessions "
                "of one of them out of the study."
            )
        yield record
