"""Decorators that compile the geometry's hot loops with numba, and cache the machine code."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from navmesh.sources import ROOT, source_digest

_KERNEL = re.compile(rb"@kernel|@leaf")

F = TypeVar("F", bound=Callable[..., Any])


def cache_folder() -> Path:
    """Where everything that can be rebuilt is kept."""
    chosen = os.environ.get("HOUSE_AUDIT_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("house-audit")


@cache
def kernel_folder() -> Path:
    """One folder for each state of the sources.

    numba only notices a change in the file of the function that it loads, and would keep running
    the old code of the functions that it calls.
    """
    sources = [
        source
        for package in ("navmesh", "standing_poses")
        for source in sorted((ROOT / package).glob("*.py"))
        if _KERNEL.search(source.read_bytes()) or source.stem == "tolerances"
    ]
    return cache_folder() / "kernels" / source_digest(sources)


class _RebuildingCache(FunctionCache):
    """A damaged or unwritable cache costs a compile, and never the run.

    This is numba's private API, so pyproject.toml has an upper bound on numba.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # numba would first import all that its compiler needs, which is a third of a second.
            # Machine code that is only loaded needs no more than the runtime.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def kernel(function: F) -> F:
    """A loop that Python calls. It may allocate arrays."""
    compiled, settings = (
        cast(Any, numba.njit)(error_model="numpy")(function),
        cast(Any, numba.config),
    )
    theirs, settings.CACHE_DIR = settings.CACHE_DIR, str(kernel_folder())
    with suppress(RuntimeError):  # No folder can be written.
        compiled._cache = _RebuildingCache(function)
    settings.CACHE_DIR = theirs
    return cast(F, compiled)


def leaf(function: F, inline: bool = False) -> F:
    """A helper of kernels. It may not allocate, which spares it all reference counting."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiler = cast(Any, numba.njit)(error_model="numpy", forceinline=inline, **options)
    return cast(F, compiler(function))


def leaf_inlined(function: F) -> F:
    """For a short, hot leaf: passing its arrays would take as long as its work."""
    return leaf(function, inline=True)
