"""Keeps compiled code in the user's cache folder, so that it is compiled once and the install may be read-only."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path


@cache
def cache_folder(package: Path = Path(__file__).parent) -> Path:
    """Named after all the code that may be compiled in, since numba notices edits only to a function's own file."""
    sources = sorted({*Path(__file__).parent.rglob("*.py"), *package.glob("*.py")})
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return user_cache_path("fairlab", appauthor=False) / digest[:16]


@contextmanager
def caching_in(folder: Path) -> Iterator[None]:
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        numba.config.CACHE_DIR = before  # type: ignore[attr-defined]


def compiled(function: Callable) -> Any:
    """`numba.njit`, cached on disk and free of the interpreter's lock."""
    with caching_in(cache_folder(Path(inspect.getfile(function)).parent)):
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
