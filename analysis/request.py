"""What a user asks to have analysed. Free of heavy imports, so that commands and windows can build it at once."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class TableOptions:
    columns: dict[str, str] = field(default_factory=dict)
    """Our name to theirs. An empty name leaves out a column that has our name but not our meaning."""
    constants: dict[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    preset: str | None = None
    all_kinds: bool = False
    """Whether pilot and simulated sessions join the real ones."""
    design_version: str | None = None


@dataclass(frozen=True)
class Exclusions:
    standard: bool = True
    """Leave out the unfinished, those under the 80% rule and those whom the lab excluded."""
    doubters: bool = False
    """Leave out those who did not believe in the Teacher."""


@dataclass(frozen=True)
class Request:
    path: Path
    table: TableOptions = field(default_factory=TableOptions)
    exclusions: Exclusions = field(default_factory=Exclusions)
    method: str = "mle"
    model_files: tuple[Path, ...] = ()
    participant: str | None = None
    """One person of the data, whom no exclusion applies to; or everybody."""
