"""The study folder: one design, and a folder for each session."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from filelock import FileLock

from conditions.design import Design, design_text, load_design
from conditions.errors import UserError
from experiment.booth import forget_booth
from experiment.files import DESIGN_NAME, LOG_NAME
from experiment.log import LOCK_NAME, disk_errors, sync_folder
from experiment.record import KINDS, Kind, session_key
from experiment.stored import write_synced
from stimuli.pictures import check_pictures

UNKNOWN_KEY = "unknown"
_ID = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,38}[A-Za-z0-9])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def clean_id(typed: str) -> str:
    """An ID names a folder, so it keeps to what is safe on every system."""
    participant = typed.strip()
    if not _ID.fullmatch(participant) or _WINDOWS_DEVICE.fullmatch(participant):
        raise UserError(
            f"{typed!r} cannot be an ID. Use up to 40 letters (A to Z) and digits, with - _ or . only between them, "
            "such as P-01, and no name that Windows reserves, such as CON."
        )
    return participant


@contextmanager
def appearing(folder: Path) -> Iterator[Path]:
    """Yield a hidden draft to fill, which becomes the session's folder once it is whole. Hold `Study.changing`."""
    draft = folder.with_name(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        sync_folder(draft)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    for parent in folder.parents[:3]:
        sync_folder(parent)


def key_in(folder: Path) -> str:
    """A session's key from its first line alone, so that even a damaged log can be recognised."""
    with suppress(OSError, ValueError, KeyError, TypeError), (folder / LOG_NAME).open("rb") as log:
        return session_key(json.loads(log.readline()))
    return UNKNOWN_KEY


@dataclass(frozen=True)
class Withdrawal:
    """What is left of a withdrawn person. The file's name says all that keeps them out, so it cannot be damaged."""

    participant: str
    key: str

    @property
    def file_name(self) -> str:
        return f"{self.participant}.{self.key}.json"

    def covers(self, participant: str, key: str) -> bool:
        """By key, since another booth may have given the same ID to someone else."""
        if UNKNOWN_KEY in (key, self.key):
            return participant.casefold() == self.participant.casefold()
        return key == self.key


@dataclass(frozen=True)
class Study:
    folder: Path

    @classmethod
    def create(cls, folder: Path, design: Design) -> Self:
        if (folder / DESIGN_NAME).exists() or (folder / "data").exists():
            raise UserError(f"{folder} already holds a study or a data folder. Open it, or choose a new folder.")
        check_pictures(design, folder)
        forget_booth(folder)
        write_synced(folder / DESIGN_NAME, design_text(design).encode())
        return cls.open(folder)

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not (folder / DESIGN_NAME).is_file():
            raise UserError(
                f"{folder} is not a study: it has no {DESIGN_NAME}. Check the path, or make one with `fairlab new`."
            )
        return cls(folder.resolve())

    @cached_property
    def design(self) -> Design:
        return load_design(self.folder / DESIGN_NAME)

    @property
    def data(self) -> Path:
        return self.folder / "data"

    def home(self, kind: Kind) -> Path:
        return self.data / kind

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Be the only process that adds, renames or removes sessions."""
        with disk_errors(self.folder), FileLock(self.data / LOCK_NAME):
            yield

    def withdrawals(self) -> list[Withdrawal]:
        return [Withdrawal(*file.stem.rsplit(".", 1)) for file in sorted(self.data.glob("withdrawn/[!.]*.*.json"))]

    def withdrawal_file(self, withdrawal: Withdrawal) -> Path:
        return self.data / "withdrawn" / withdrawal.file_name

    def was_withdrawn(self, typed: str) -> bool:
        return any(each.covers(clean_id(typed), UNKNOWN_KEY) for each in self.withdrawals())

    def folders(self, kinds: Iterable[Kind] = KINDS) -> list[Path]:
        """The sessions' folders. A hidden one is a session in the making."""
        return [folder for kind in kinds for folder in sorted(self.home(kind).glob("[!.]*/"))]

    def find(self, typed: str) -> Path | None:
        wanted = clean_id(typed).casefold()
        return next((folder for folder in self.folders() if folder.name.casefold() == wanted), None)

    def session_folder(self, typed: str) -> Path:
        folder = self.find(typed)
        if folder and not any(each.covers(folder.name, key_in(folder)) for each in self.withdrawals()):
            return folder
        if folder or self.was_withdrawn(typed):
            raise UserError(f"{typed.strip()} was withdrawn, and nothing more can be done with that ID.")
        raise UserError(
            f"{self.folder} has no session with the ID {typed.strip()}. Check the ID in the launcher's roster."
        )

    def check_free(self, typed: str) -> None:
        if taken := self.find(typed):
            raise UserError(
                f"The ID {taken.name} is taken by a {taken.parent.name} session, and nothing is overwritten. "
                "Choose another ID, or resume that session if it is unfinished."
            )
        if self.was_withdrawn(typed):
            raise UserError(f"The ID {typed.strip()} was withdrawn, and stays taken. Choose another ID.")
