"""How a long job shows its progress."""

from collections.abc import Callable, Iterable
from typing import Any

# Takes the items, their number and what is being done, and passes the items through.
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]


def no_progress(items: Iterable[Any], total: int, what: str) -> Iterable[Any]:
    return items
