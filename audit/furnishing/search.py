"""Adds furniture row by row. Each row is kept only if a scan finds it usable and nothing lost."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from audit.furnishing.clearances import Spot
from audit.furnishing.losses import faults, losses
from audit.furnishing.needs import Need
from audit.furnishing.spots import Size, Spots
from audit.furnishing.units import Model, Showroom, Unit
from audit.tasks.spec import TaskSpec, is_among
from reports.records.furnishing import Missing
from reports.records.layout import Room
from reports.records.manifest import Manifest

# Each spot that is tried costs a scan of the house.
_MOST_SPOTS = 6
_FITTED = ("Sink", "Cabinet", "Drawer")
# These come in pairs at least, so that each has a look-alike.
_PAIRED = ("Cabinet", "Drawer")
# Between fixed bodies, so that rounding never makes them overlap.
_SEAM_M = 0.0005

Row = Sequence[Unit]


class Placed(NamedTuple):
    model: Model
    spot: Spot
    room: Room


class Layout:
    """What has been added, and the scan of the house with it. `hung` could go on the walls."""

    def __init__(
        self, manifest: Manifest, placed: Sequence[Placed] = (), hung: Sequence[Placed] = ()
    ) -> None:
        self.manifest, self.placed, self.hung = manifest, placed, hung

    @cached_property
    def spots(self) -> Spots:
        return Spots(self.manifest)


class Search:
    """`scan(placed, earlier)` scans the house with these added, keeping the ids of `earlier`."""

    def __init__(
        self,
        manifest: Manifest,
        tasks: Sequence[TaskSpec],
        showroom: Showroom,
        scan: Callable[[Sequence[Placed], Manifest], Manifest],
    ) -> None:
        self.layout = Layout(manifest)
        self._tasks, self._showroom, self._scan = tasks, showroom, scan
        self._objection: str | None = None

    def meet(self, needs: Sequence[Need]) -> list[Missing]:
        """Returns those that it could not."""
        run = [need for need in needs if need.type in _FITTED and need.room_types == ("Kitchen",)]
        if len(run) > 1:
            rows = list(self._whole_runs(run))
            # In two parts, the sink still has a worktop beside it.
            halves = [[row[:-1], row[-1:]] for row in rows if len(row) > 2]
            self._add_first_of([*([row] for row in rows), *halves], run)
        reasons = []
        for need in needs:
            self._objection = None
            if not need.is_met(self.layout.manifest):
                self._add_first_of(list(self._ways_to_meet(need)), [need])
            reasons.append(self._why_not(need))
        self._hang_cabinets()
        return [
            Missing(type=need.type, tasks=need.tasks, reason=reason)
            for need, reason in zip(needs, reasons, strict=True)
            if not need.is_met(self.layout.manifest)
        ]

    def _whole_runs(self, needs: Sequence[Need]) -> Iterator[Row]:
        """All in one row, with the sink in the middle: of the first choices, then the smallest."""
        for choice in (0, -1):
            row: list[Unit] = []
            for need in sorted(needs, key=lambda need: need.type == "Sink"):
                lacking = _number(need) - sum(unit.has(need.type) for unit in row)
                middle = len(row) // 2 if need.type == "Sink" else len(row)
                row[middle:middle] = [self._showroom.units(need.type)[choice]] * lacking
            yield row

    def _ways_to_meet(self, need: Need) -> Iterator[Sequence[Row]]:
        """Side by side if that can be done, and else each by itself."""
        units = self._showroom.units(need.type, is_among("Bathroom", list(need.room_types)))
        number = _number(need)
        yield from ([[unit] * number] for unit in units)
        if number > 1:
            yield from ([[unit]] * number for unit in units)

    def _add_first_of(self, ways: Sequence[Sequence[Row]], needs: Sequence[Need]) -> None:
        for room in needs[0].rooms(self.layout.manifest):
            for rows in ways:
                if layout := self._with_rows(rows, room, needs):
                    self.layout = layout
                    return

    def _with_rows(self, rows: Sequence[Row], room: Room, needs: Sequence[Need]) -> Layout | None:
        layout: Layout | None = self.layout
        for row in rows[:-1]:
            layout = layout and next(self._with_row(layout, row, room), None)
            if layout and all(need.is_met(layout.manifest) for need in needs):
                return layout
        for trial in self._with_row(layout, rows[-1], room) if layout else ():
            unmet = [need for need in needs if not need.is_met(trial.manifest)]
            if not unmet:
                return trial
            self._objection = f"it would not serve for {', '.join(unmet[0].tasks)}"
        return None

    def _with_row(self, layout: Layout, row: Row, room: Room) -> Iterator[Layout]:
        size = Size(
            width=sum(unit.size.width + _SEAM_M for unit in row),
            height=max(unit.size.height for unit in row),
            depth=max(unit.size.depth for unit in row),
        )
        find = layout.spots.on_tops if row[0].has("Toaster") else layout.spots.by_walls
        for spot in find(room, size)[:_MOST_SPOTS]:
            placed, hung, left = list[Placed](), list(layout.hung), -size.width / 2
            for unit in row:
                at = spot.moved(left + unit.size.width / 2, unit.off_wall)
                for level, (model, up) in enumerate(unit.parts, 1):
                    placed.append(Placed(model, at.moved(0, 0, up + level * _SEAM_M), room))
                if unit.hung:
                    model, up = unit.hung
                    hung.append(Placed(model, at.moved(0, 0, up), room))
                left += unit.size.width + _SEAM_M
            if trial := self._tried(layout, placed, hung):
                yield trial

    def _hang_cabinets(self) -> None:
        """No task waits for these, so they get one try."""
        layout = self.layout
        fitting = [
            each for each in layout.hung if layout.spots.can_hang(each.spot, each.model.size)
        ]
        if fitting:
            self.layout = self._tried(layout, fitting, ()) or layout

    def _tried(
        self, layout: Layout, new: Sequence[Placed], hung: Sequence[Placed]
    ) -> Layout | None:
        placed, before = [*layout.placed, *new], layout.manifest
        after = self._scan(placed, before)
        objection = next(chain(faults(before, after), losses(before, after, self._tasks)), None)
        if objection is None:
            return Layout(after, placed, hung)
        self._objection = objection
        return None

    def _why_not(self, need: Need) -> str:
        rooms = ", ".join(room.name for room in need.rooms(self.layout.manifest))
        if not rooms:
            wanted = " or ".join(need.room_types)
            if any(room.type is None for room in self.layout.manifest.rooms):
                return (
                    f"No room is known to be a {wanted}: the files do not give every room's type."
                )
            return f"The house has no {wanted} that the robot can get into."
        if self._objection:
            return f"No spot that was tried in {rooms} will do. At the last, {self._objection}."
        where = "top" if need.type == "Toaster" else "wall"
        return f"There is no free {where} for it in {rooms}."


def _number(need: Need) -> int:
    return max(need.count, 2) if need.type in _PAIRED else need.count
