"""Records each primitive of a drive as a line of JSON, with a map before and after."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from navmesh.packed import Floats
from navmesh.se2_search import SE2
from reports.files.disk import write_whole
from reports.records.manifest import Manifest

# Where the base is, its route and its goal.
View = tuple[SE2, Floats | None, SE2 | None]


class Trace:
    """With no folder, it records nothing."""

    def __init__(self, folder: Path | None, manifest: Manifest, view: Callable[[], View]) -> None:
        self._folder, self._view, self._lines = folder, view, list[bytes]()
        if folder is not None:
            from reports.plots.route import TraceMap  # Only a traced drive needs matplotlib.

            self._map = TraceMap(manifest)
            for stale in (
                *folder.glob("[0-9][0-9][0-9]-before.png"),
                *folder.glob("[0-9][0-9][0-9]-after.png"),
            ):
                stale.unlink()

    @contextmanager
    def call(self, function: str, **arguments: Any) -> Iterator[dict[str, Any]]:
        """Yields the result to fill in. An error becomes the result, and goes on up."""
        result: dict[str, Any] = {"ok": True}
        if self._folder is None:
            yield result
            return
        step = len(self._lines) + 1
        before, started = self._picture(step, function, "before"), time.perf_counter()
        try:
            yield result
        except Exception as error:
            result |= {"ok": False, "error": str(error)}
            raise
        finally:
            line = {"step": step, "function": function, "arguments": arguments}
            line |= {
                "duration_ms": round((time.perf_counter() - started) * 1000, 3),
                "result": result,
            }
            line |= {"before": before, "after": self._picture(step, function, "after")}
            self._lines.append(msgspec.json.encode(line) + b"\n")
            write_whole(self._folder / "trace.jsonl", self._lines)

    def _picture(self, step: int, function: str, when: str) -> str:
        assert self._folder is not None
        name = f"{step:03d}-{when}.png"
        self._map.save(self._folder / name, *self._view(), f"Step {step}, {when} {function}")
        return name
