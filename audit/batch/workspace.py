"""The settings that all calls on named houses share."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

from audit.options import ScanOptions, UsageError, load_robot
from audit.workers.pool import Pool
from navmesh import Robot
from reports.progress import Progress, no_progress
from reports.records.manifest import DoorState

PathLike = str | os.PathLike[str]


class Tell(Protocol):
    def __call__(self, message: str, /) -> object: ...


def _say_nothing(message: str) -> None:
    pass


@dataclass(frozen=True)
class Workspace:
    """Where houses are found and results go, what scans assume, and how the work is run.

    Each field is the command line's option of that name. `progress(items, total, what)` passes
    items through as they are done, and `tell(message)` hears of stages and failures as they come.
    """

    out: PathLike = "audit-out"
    assets: PathLike | None = None
    _: KW_ONLY
    dataset: str | None = None
    robot: PathLike | Robot | None = None
    doors: DoorState = "as-is"
    without: Sequence[str] = ()
    jobs: int | None = None
    timeout_s: float | None = None
    scheduler: str | None = None
    progress: Progress = field(default=no_progress, repr=False)
    tell: Tell = field(default=_say_nothing, repr=False)

    def __post_init__(self) -> None:
        for name, value in (("jobs", self.jobs), ("timeout_s", self.timeout_s)):
            if value is not None and not value > 0:
                raise UsageError(f"{name} is {value}, and must be more than 0.")

    @property
    def folder(self) -> Path:
        """`out`, as every worker can find it."""
        return Path(self.out).absolute() if self.scheduler else Path(self.out)

    @property
    def tree(self) -> Path | None:
        return Path(self.assets).expanduser().absolute() if self.assets else None

    @property
    def pool(self) -> Pool:
        return Pool(self.jobs, self.timeout_s, self.scheduler)

    @cached_property
    def options(self) -> ScanOptions:
        robot = self.robot if isinstance(self.robot, Robot) else os.fspath(self.robot or "rby1")
        without = [self.without] if isinstance(self.without, str) else self.without
        return ScanOptions(load_robot(robot), self.doors, tuple(sorted(set(without))))


DEFAULT_WORKSPACE = Workspace()
