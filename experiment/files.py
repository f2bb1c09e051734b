"""Writing derived files whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from conditions.errors import UserError

LOG_NAME = "log.jsonl"
DESIGN_NAME = "design.toml"
OUTPUTS_NAME = "outputs.txt"


def check_output(path: Path, *inputs: Path) -> None:
    """Refuse an output that would replace its own input, a design, or anything among a study's sessions."""
    target = path.resolve()
    among_sessions = any(p.name == "data" and (p.parent / DESIGN_NAME).exists() for p in (target, *target.parents))
    is_input = target.exists() and any(source.exists() and target.samefile(source) for source in inputs)
    if among_sessions or is_input or target.name == DESIGN_NAME or target.suffix == ".jsonl":
        raise UserError(
            f"{path} would replace or sit among raw data, which is never overwritten. Choose another place."
        )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path` to write; it takes the place of `path` only once it is complete."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _list_in_study(draft.resolve())  # A killed process leaves its draft behind.
        try:
            yield draft
            _list_in_study(path.resolve())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror or error}. Close it if it is open in another program, "
            "or choose a folder that can be written to and has free space."
        ) from error


def _list_in_study(path: Path) -> None:
    """A study lists the outputs written inside it, so that a withdrawal can delete them."""
    for study in path.parents:
        if (study / DESIGN_NAME).is_file():
            if path.name.endswith(DESIGN_NAME) or path.is_relative_to(study / "data"):
                return
            (study / "data").mkdir(exist_ok=True)
            with (study / "data" / OUTPUTS_NAME).open("a", encoding="utf-8") as listing:
                listing.write(f"{path.relative_to(study).as_posix()}\n")
