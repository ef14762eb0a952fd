"""The report's first page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from reports.plots.chart import Chart
from reports.records.calibration import Calibration
from reports.records.digest import Digest
from reports.records.inventory import Inventory
from reports.records.phase0 import Phase0
from reports.site.rendering import render

_MOST_PREVIEWS = 4
# Laying rows out is most of what opening the page costs, so the rest wait until asked for.
_FIRST_ROWS = 100
_TASK_LETTERS = {"as-is": "y", "add-objects": "c", "substitute": "c"}


@dataclass(frozen=True)
class Row:
    """A line of the table of houses. One with no `digest` has a `status` and an `error`."""

    folder: str
    digest: Digest | None = None
    status: str = "ok"
    error: str = ""

    def task_letters(self, tasks: Sequence[str]) -> str:
        verdicts = self.digest.tasks if self.digest else {}
        return "".join(_TASK_LETTERS.get(verdicts.get(task, "no"), "n") for task in tasks)


@dataclass
class Contents:
    """All that the output folder gave. `problems` are the files that could not be used."""

    rows: list[Row] = field(default_factory=list)
    phase0: Phase0 | None = None
    inventory: Inventory | None = None
    calibrations: dict[str, Calibration] = field(default_factory=dict)
    charts: dict[str, list[Chart]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @property
    def houses(self) -> list[Digest]:
        """Each house once, however many robots and what-ifs it was scanned for."""
        first: dict[tuple[str, ...], Digest | None] = {}
        for row in self.rows:
            first.setdefault(tuple(row.folder.split("/")[:2]), row.digest)
        return [digest for digest in first.values() if digest]


def index_page(contents: Contents) -> str:
    drawn = [row for row in contents.rows if row.digest]
    tasks = dict.fromkeys(task for row in drawn if row.digest for task in row.digest.tasks)
    return render(
        "index.html",
        root="",
        title="House audit",
        tasks=list(tasks),
        first_rows=_FIRST_ROWS,
        tiles=list(_tiles(contents)),
        previews=drawn if len(drawn) <= _MOST_PREVIEWS else [],
        **vars(contents),
    )


def _tiles(contents: Contents) -> Iterator[tuple[str, str, bool]]:
    """Each headline figure, what it counts, and whether it is bad news."""
    houses = [digest.summary for digest in contents.houses]

    def total(column: str) -> int:
        return sum(getattr(house, column) or 0 for house in houses)

    if houses:
        yield f"{len(houses):,}", "house" if len(houses) == 1 else "houses", False
    if failed := sum(row.digest is None for row in contents.rows):
        yield f"{failed:,}", "failed or unreadable", True
    if houses:
        cut_off, errors = total("rooms_cut_off"), total("errors")
        yield f"{cut_off:,} of {total('rooms'):,}", "rooms cut off", cut_off > 0
        reachable = f"{total('receptacles_reachable'):,} of {total('receptacles'):,}"
        yield reachable, "receptacles in reach", False
        hosts = sum(bool(house.tasks_as_is) for house in houses)
        yield f"{hosts:,} of {len(houses):,}", "host a task as-is", False
        yield (
            f"{errors:,}",
            f"{'error' if errors == 1 else 'errors'}, {total('warnings'):,} warnings",
            errors > 0,
        )
    if inventory := contents.inventory:
        articulated = sum(each.articulated for each in inventory.types)
        what = (
            "assets articulated, in part of the library"
            if inventory.partial
            else "assets articulated"
        )
        yield f"{articulated:,} of {len(inventory.assets):,}", what, False
    for calibration in contents.calibrations.values():
        base = calibration.base_speed
        whose = f", {calibration.robot.name}, {base.pace}" if len(contents.calibrations) > 1 else ""
        yield f"{base.cruise_mps:.3g} m/s", f"base speed{whose}", False
