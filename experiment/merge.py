"""Bringing booths together. Each session arrives whole or not at all, and the other booth is only read."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from conditions.errors import UserError
from experiment.amend import rename_session, renew_tables
from experiment.csv_tables import write_session_tables
from experiment.files import LOG_NAME
from experiment.log import locked, whole_lines
from experiment.progress import Progress, silent
from experiment.record import SessionRecord, read_session, session_key
from experiment.remarks import in_force, read_remarks, write_remarks
from experiment.roster import Standing, read_roster, standing_of
from experiment.stored import write_synced
from experiment.study import Study, appearing, clean_id, key_in
from experiment.versions import design_change, differences, known_versions, record_accepted
from experiment.withdrawal import finish_removals, record_withdrawal


@dataclass
class Merged:
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    """What was left out, with the remedy."""
    other_design: str = ""
    """A conflict that accepting another design would settle."""

    @property
    def text(self) -> str:
        counted = ", ".join(f"{count} {outcome}" for outcome, count in self.counts.items())
        return "\n".join([f"Sessions: {counted or 'none brought in'}.", *self.notes])


def merge(study: Study, others: Sequence[Path], accept_design: bool = False, progress: Progress = silent) -> Merged:
    """A conflict is named and the rest goes on, so that one bad session holds up no other."""
    booths, merged = [Study.open(folder) for folder in others], Merged()
    with study.changing():
        # Withdrawals come first, so that no booth's copy of a withdrawn person is ever written here.
        for booth in booths:
            _bring_withdrawals(study, booth)
        roster = _remove_withdrawn(study, merged, progress)
        for booth in booths:
            try:
                _Arrivals(study, booth, roster, merged, accept_design).bring_all(progress)
            except UserError as error:
                merged.conflicts.append(str(error))
            roster = _remove_withdrawn(study, merged, progress)
    return merged


def _bring_withdrawals(study: Study, booth: Study) -> None:
    for each in set(booth.withdrawals()) - set(study.withdrawals()):
        write_synced(study.withdrawal_file(each), booth.withdrawal_file(each).read_bytes())


def _remove_withdrawn(study: Study, merged: Merged, progress: Progress) -> list[Standing]:
    roster = read_roster(study, progress=progress)
    deleted = finish_removals(study, roster)
    merged.notes += [
        f"{each.participant} was withdrawn, and is now deleted here." for each in roster if each.awaits_removal
    ]
    if deleted:
        merged.notes.append(f"{len(deleted)} exported or derived files in the study went too. Make them again.")
    return [each for each in roster if each.state != "withdrawn"]


class _Arrivals:
    """One booth's sessions on their way into the study."""

    def __init__(self, study: Study, booth: Study, roster: list[Standing], merged: Merged, accept_design: bool) -> None:
        self._study, self._booth, self._merged, self._accept_design = study, booth, merged, accept_design
        self._withdrawals = study.withdrawals()
        self._by_key = {each.key: each.folder for each in roster if each.folder}
        self._taken = {each.participant.casefold() for each in roster}
        self._taken |= {each.participant.casefold() for each in self._withdrawals}
        self._versions = known_versions(study, roster)
        self._in_force = [] if design_change(study, roster) else [study.design.version]

    def bring_all(self, progress: Progress) -> None:
        ours, theirs = self._study.design, self._booth.design
        if theirs.preset != ours.preset:
            raise UserError(
                f"{self._booth.folder} has a different design: it runs {theirs.preset}, and this study {ours.preset}. "
                "None of its sessions was brought in. Choose a copy of this study."
            )
        if theirs.version != ours.version:
            self._check_version(theirs.version, f"{self._booth.folder} has", differences(ours, theirs))
        # Sessions that are here already go first, since a corrected ID frees the old one for a new session.
        keyed = [(key_in(folder), folder) for folder in self._booth.folders()]
        for done, (key, folder) in enumerate(sorted(keyed, key=lambda each: each[0] not in self._by_key)):
            progress(done, len(keyed), f"Merging {self._booth.folder.name}")
            try:
                self._merged.counts[self._bring(key, folder)] += 1
            except UserError as error:
                self._merged.conflicts.append(str(error))

    def _bring(self, key: str, theirs: Path) -> str:
        if any(each.covers(theirs.name, key) for each in self._withdrawals):
            return self._pass_over(theirs)
        ours = self._by_key.get(key)
        if ours and _same_log(ours, theirs):
            return "updated" if self._bring_remarks(ours, theirs) else "here already"
        record = read_session(theirs)
        if reason := record.removal_reason:
            record_withdrawal(self._study, record.participant, key, record.start["kind"], reason)
            self._withdrawals = self._study.withdrawals()
            return self._pass_over(theirs)
        lines = whole_lines(theirs / LOG_NAME)[0][: len(record.entries)]  # On a share, it may still be growing.
        if ours is None:
            self._add(theirs, record, lines)
            return "new"
        return "updated" if self._extend(ours, theirs, lines) | self._bring_remarks(ours, theirs) else "here already"

    def _pass_over(self, theirs: Path) -> str:
        self._merged.notes.append(
            f"{theirs.name} is withdrawn, but {self._booth.folder} still holds their data. Merge this study into it."
        )
        return "skipped as withdrawn"

    def _add(self, theirs: Path, record: SessionRecord, lines: list[bytes]) -> None:
        start, name = record.start, clean_id(record.participant)
        self._check_free(name, theirs)
        if start["kind"] == "real" and start["design_version"] not in self._versions:
            self._check_version(
                start["design_version"], f"{theirs} ran", differences(self._study.design, record.design)
            )
        folder = self._study.home(start["kind"]) / name
        with appearing(folder) as draft:
            write_synced(draft / LOG_NAME, _joined(lines))
            if remarks := read_remarks(theirs):
                write_remarks(draft, remarks)
            write_session_tables(draft, record)
            standing_of(draft, record)  # Leaves its summary, so that the roster opens at once.
        self._by_key[session_key(start)] = folder
        self._taken.add(name.casefold())

    def _extend(self, ours: Path, theirs: Path, lines: list[bytes]) -> bool:
        """A log only ever grows, so it is replaced only by one that starts with every line of it."""
        with locked(ours):
            held, _ = whole_lines(ours / LOG_NAME)
            if held[: len(lines)] != lines[: len(held)]:
                raise UserError(
                    f"{ours.name} has different data here and in {theirs}: it went on separately in both. Both are "
                    "left as they are. Keep the right one, and move the other's folder out of its study."
                )
            if len(lines) <= len(held):
                return False
            write_synced(ours / LOG_NAME, _joined(lines))
        renew_tables(ours)
        return True

    def _bring_remarks(self, ours: Path, theirs: Path) -> bool:
        held = set(read_remarks(ours))
        remarks = held | set(read_remarks(theirs))
        name = clean_id(in_force(remarks).get("participant", ours.name))
        if remarks == held and name == ours.name:
            return False
        if name != ours.name:
            if name.casefold() != ours.name.casefold():
                self._check_free(name, theirs)
            old, ours = ours.name, rename_session(ours, name)
            self._taken = self._taken - {old.casefold()} | {name.casefold()}
            self._by_key[key_in(ours)] = ours
            self._merged.notes.append(f"{old} is now {name}, as corrected in {self._booth.folder}.")
        write_remarks(ours, remarks)
        renew_tables(ours)
        return True

    def _check_free(self, name: str, theirs: Path) -> None:
        if name.casefold() in self._taken:
            raise UserError(
                f"The ID {name} belongs to one session here and to another, with different data, in {theirs}. Both "
                "are left as they are. Correct the ID of one of them, then merge again."
            )

    def _check_version(self, version: str, who: str, changes: str) -> None:
        if version in self._versions:
            return
        if not self._accept_design:
            self._merged.other_design = (
                f"{who} a different design ({version}), and was not brought in:\n{changes}\n"
                "To keep both versions in the data, merge again and accept it (--accept-design)."
            )
            raise UserError(self._merged.other_design)
        record_accepted(self._study, [version, *self._in_force])
        self._versions.add(version)


def _same_log(ours: Path, theirs: Path) -> bool:
    with suppress(OSError):
        return (ours / LOG_NAME).read_bytes() == (theirs / LOG_NAME).read_bytes()
    return False


def _joined(lines: list[bytes]) -> bytes:
    return b"\n".join(lines) + b"\n"
