"""The study folder: one design, and a folder for each session."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from conditions.design import Design, design_text, load_design
from conditions.errors import UserError
from experiment.files import DESIGN_NAME, replacing
from experiment.record import KINDS, Kind
from stimuli.pictures import check_pictures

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


@dataclass(frozen=True)
class Study:
    folder: Path

    @classmethod
    def create(cls, folder: Path, design: Design) -> Self:
        if (folder / DESIGN_NAME).exists() or (folder / "data").exists():
            raise UserError(f"{folder} already holds a study or a data folder. Open it, or choose a new folder.")
        check_pictures(design, folder)
        with replacing(folder / DESIGN_NAME) as draft:
            draft.write_text(design_text(design), encoding="utf-8")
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

    def home(self, kind: Kind) -> Path:
        return self.folder / "data" / kind

    def folders(self, kinds: Iterable[Kind] = KINDS) -> list[Path]:
        """The sessions' folders. A hidden one is a session in the making."""
        return [folder for kind in kinds for folder in sorted(self.home(kind).glob("[!.]*/"))]

    def find(self, typed: str) -> Path | None:
        wanted = clean_id(typed).casefold()
        return next((folder for folder in self.folders() if folder.name.casefold() == wanted), None)

    def session_folder(self, typed: str) -> Path:
        if folder := self.find(typed):
            return folder
        raise UserError(
            f"{self.folder} has no session with the ID {typed.strip()}. Check the ID in the launcher's roster."
        )
