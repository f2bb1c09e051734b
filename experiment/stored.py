"""The lab's small records on disk: JSON with a format number, replaced whole and synced."""

import json
from pathlib import Path
from typing import Any

from conditions.errors import UserError
from experiment.files import replacing
from experiment.log import disk_errors, sync_file, sync_folder

RECORDS_FORMAT = 1


def read_stored(path: Path) -> dict[str, Any]:
    """Empty where nothing has been stored."""
    try:
        stored = json.loads(path.read_bytes())
        is_newer = stored["format"] > RECORDS_FORMAT
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged or cannot be read. Restore it from a backup or another booth.") from error
    if is_newer:
        raise UserError(f"{path} has format {stored['format']}; this Fairlab reads {RECORDS_FORMAT}. Update Fairlab.")
    return stored


def store(path: Path, **content: Any) -> None:
    write_synced(path, json.dumps({"format": RECORDS_FORMAT, **content}, indent=1).encode())


def write_synced(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            sync_file(file.fileno())
        if draft.read_bytes() != content:
            raise OSError(0, "What was read back differs from what was written")
    with disk_errors(path):
        sync_folder(path.parent)
