"""The files that Fairlab has written inside a study, so that a withdrawal can find what was derived from a person."""

import mmap
import re
from contextlib import suppress
from pathlib import Path

from conditions.errors import UserError
from experiment.files import DESIGN_NAME, OUTPUTS_NAME, check_output

_SEARCHED = (".csv", ".tsv", ".txt", ".html", ".json", ".jsonl", ".md")


def delete_outputs(study_folder: Path, since_s: float) -> list[Path]:
    """Delete all that is listed or in derived/ and was written since then: group results hold a person unnamed."""
    listing = study_folder / "data" / OUTPUTS_NAME
    names = listing.read_text(encoding="utf-8", errors="replace").splitlines() if listing.exists() else []
    listed = {name: (study_folder / name).resolve() for name in names}
    deleted = []
    try:
        for path in (*listed.values(), *(each.resolve() for each in study_folder.glob("derived/**/*"))):
            if _is_output(path, study_folder) and path.stat().st_mtime >= since_s:
                path.unlink()
                deleted.append(path)
                _prune(path.parent, study_folder)
    except OSError as error:
        raise UserError(
            f"Cannot delete {error.filename}: {error.strerror}. The person is already out of all new results. Close "
            "that file if it is open in another program, then withdraw them again to finish."
        ) from error
    # A name that stayed on the list would doom a file that the lab later puts there itself.
    if deleted and listed:
        listing.write_text("".join(f"{name}\n" for name, path in listed.items() if path.exists()), encoding="utf-8")
    return deleted


def files_naming(study_folder: Path, participant: str) -> list[Path]:
    """The lab's own text files that hold this ID. Those are for the lab to judge, so they are only named."""
    pattern = re.compile(rb"(?<![\w.-])%b(?![\w-]|\.\w)" % re.escape(participant.encode()))
    tops = [top for top in study_folder.glob("[!.]*") if top.name not in ("data", DESIGN_NAME)]
    found = []
    for path in (path for top in tops for path in (top, *top.rglob("*")) if path.suffix.lower() in _SEARCHED):
        with (
            suppress(OSError, ValueError),
            path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            if content.find(participant.encode()) >= 0 and pattern.search(content):
                found.append(path)
    return found


def _is_output(path: Path, study_folder: Path) -> bool:
    """The list is a plain file that travels with copies, so it is not trusted to name only what may go."""
    if not (path.is_relative_to(study_folder) and path.is_file()):
        return False
    try:
        check_output(path)
    except UserError:
        return False
    return True


def _prune(folder: Path, study_folder: Path) -> None:
    while folder != study_folder and not any(folder.iterdir()):
        folder.rmdir()
        folder = folder.parent
