"""Keeps compiled code in the user's cache folder, so that it is compiled once and the install may be read-only."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import config, sigutils
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.runtime import rtsys
from platformdirs import user_cache_path


@cache
def cache_folder(package: Path = Path(__file__).parent) -> Path:
    """Named after all the code that may be compiled in, since numba notices edits only to a function's own file."""
    sources = sorted({*Path(__file__).parent.rglob("*.py"), *package.glob("*.py")})
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return user_cache_path("fairlab", appauthor=False) / digest[:16]


class _Cache(FunctionCache):
    def __init__(self, function: Callable) -> None:
        settings = vars(config)
        before, settings["CACHE_DIR"] = settings["CACHE_DIR"], str(cache_folder(Path(inspect.getfile(function)).parent))
        try:
            super().__init__(function)
        finally:
            settings["CACHE_DIR"] = before

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first load its whole compiler, and SciPy with it: a third of the start-up, and not needed.
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def compiled(function: Callable) -> Any:
    """`numba.njit`, cached on disk and free of the interpreter's lock."""
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
    dispatcher._cache = _Cache(function)
    return dispatcher


def c_function(function: Callable, signature: Any) -> CFunc:
    """`numba.cfunc`, cached on disk."""
    result: Any = CFunc(function, sigutils.normalize_signature(signature), {}, {"error_model": "numpy"})
    result._cache = _Cache(function)
    result.compile()
    return result
