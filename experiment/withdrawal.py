"""Removing a person's data. The record is written first: from then on they are out, however the rest is interrupted."""

import shutil
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from experiment.booth import booth_of
from experiment.log import locked
from experiment.outputs import delete_outputs, files_naming
from experiment.progress import Progress, silent
from experiment.remarks import now
from experiment.roster import Standing, read_roster, standing_of
from experiment.stored import store
from experiment.study import Study, Withdrawal

ON_REQUEST = "withdrawn on request"
_MOST_NAMED = 10
_CLOCK_SLACK_S = 2  # Some drives date files to the nearest two seconds.


def withdraw(study: Study, participant: str, reason: str = ON_REQUEST, progress: Progress = silent) -> str:
    """Returns what was done, in words. Withdrawing someone again finishes whatever was left."""
    with study.changing():
        if study.find(participant) or not study.was_withdrawn(participant):
            standing = standing_of(study.find(participant) or study.session_folder(participant))
            assert standing.folder
            with locked(standing.folder):
                record_withdrawal(study, standing.participant, standing.key, standing.kind, reason)
            participant = standing.participant
        deleted = finish_removals(study, read_roster(study, progress=progress))
    participant = participant.strip()
    lines = [f"{participant} is withdrawn. Their data are deleted, and no merge will bring them back."]
    if deleted:
        lines.append(f"Also deleted, to be made again without them: {_listed(study, deleted)}.")
    if own := files_naming(study.folder, participant):
        lines.append(f"These files of yours name the ID, and were left for you to check: {_listed(study, own)}.")
    lines.append(
        "Other booths lose the data when you merge this study into them. Backups and exports elsewhere do not."
    )
    return "\n".join(lines)


def record_withdrawal(study: Study, participant: str, key: str, kind: str, reason: str) -> None:
    if not any(each.covers(participant, key) for each in study.withdrawals()):
        store(study.withdrawal_file(Withdrawal(participant, key)), kind=kind, at=now(), reason=reason)


def finish_removals(study: Study, roster: Iterable[Standing]) -> list[Path]:
    """Delete whatever is left of withdrawn people, and return the outputs that went too. Hold `Study.changing`."""
    deleted = []
    for each in roster:
        if each.awaits_removal and each.folder:
            with locked(each.folder):  # Let go before the rename, which Windows refuses while a file is open.
                record_withdrawal(study, each.participant, each.key, each.kind, each.removal_reason or ON_REQUEST)
                deleted += delete_outputs(study.folder, _earliest_output_s(study, each))
            _delete_hidden(study)
            each.folder.rename(each.folder.with_name(".removing"))
    _delete_hidden(study)
    return deleted


def tidy(study: Study, progress: Progress = silent) -> None:
    """Finish any removal that a crash interrupted."""
    with study.changing():
        finish_removals(study, read_roster(study, progress=progress))


def _earliest_output_s(study: Study, standing: Standing) -> float:
    """Outputs older than the session cannot hold it, but only this computer's own clock is trusted on that."""
    if standing.booth != booth_of(study.folder).prefix:
        return 0
    return datetime.fromisoformat(standing.started).timestamp() - _CLOCK_SLACK_S


def _delete_hidden(study: Study) -> None:
    """An interrupted merge or removal may have left a person's data there."""
    for folder in (*study.data.glob("*/.removing"), *study.data.glob("*/.new")):
        shutil.rmtree(folder)


def _listed(study: Study, paths: list[Path]) -> str:
    names = list(dict.fromkeys(path.relative_to(study.folder).parts[0] for path in paths))
    return ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
