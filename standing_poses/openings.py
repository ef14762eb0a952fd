"""Which parts must open together, how wide they can, and which cannot."""

from collections.abc import Iterator, Sequence

import numpy as np

from standing_poses.results import Reason, Refusal
from standing_poses.sweeps import first_contacts
from standing_poses.travel import Travel, with_fronts
from standing_poses.world import Opened, World

# Parts in the order of opening.
Chain = tuple[int, ...]


class Openings:
    """A part is `stuck` if no pose opens it, and `cut_off` if none on the main island does."""

    def __init__(self, world: World, travels: list[Travel | None]) -> None:
        self._world, self._travels = world, travels
        self._limits: dict[int, tuple[int, tuple[int, ...]]] = {}
        self.stuck: dict[int, Refusal] = {}
        self.cut_off: dict[int, Refusal] = {}

    def chain(self, part: int) -> Chain:
        """A part, after all that carry it or are in front of it."""
        return tuple(with_fronts(self._travels, self._world.lineage(part)[::-1]))

    def settings(self, chain: Chain) -> Iterator[Opened]:
        """The last part at a few stops, widest first, with those before it as wide as they go."""
        if not chain:
            yield {}
            return
        widest = {part: self._limit(part)[0] for part in chain}
        last = chain[-1]
        spare = widest[last] - self._least_stop(last)
        steps = 2 if spare < 10 else 4
        for stop in dict.fromkeys(widest[last] - spare * k // steps for k in range(steps + 1)):
            yield {**widest, last: stop}

    def settle(self, part: int, stop: int) -> None:
        """From now on the part goes no further than `stop`, where its `open` pose leaves it."""
        widest, blockers = self._limit(part)
        self._limits[part] = stop, blockers if stop == widest else ()

    def refusal(self, chain: Chain) -> Refusal | None:
        """Why the robot cannot open them all, if it cannot."""
        for part in chain:
            stop, blockers = self._limit(part)
            if stop < self._least_stop(part):
                travel = self._travels[part]
                if travel is None or travel.free.share < self._world.parts[part].opened_share:
                    return Reason.JOINT_BLOCKED, travel.free.blockers if travel else ()
                return Reason.NO_SWING, blockers
        return next((self.stuck[part] for part in chain if part in self.stuck), None)

    def refusal_on_main(self, parts: Sequence[int]) -> Refusal | None:
        return next((self.cut_off[part] for part in parts if part in self.cut_off), None)

    def _least_stop(self, part: int) -> int:
        """The first that still counts as open once it is rounded."""
        stops = self._world.stops
        past = int(np.searchsorted(stops, self._world.parts[part].opened_share + 5e-4))
        return min(past, len(stops) - 1)

    def _limit(self, part: int) -> tuple[int, tuple[int, ...]]:
        """A part's widest stop, and the objects that keep it from going further."""
        if part not in self._limits:
            travel = self._travels[part]
            share, blockers = (0.0, ()) if travel is None else self._free_share(part, travel)
            stop = int(np.searchsorted(self._world.stops, share + 1e-9, side="right")) - 1
            self._limits[part] = stop, blockers
        return self._limits[part]

    def _free_share(self, part: int, travel: Travel) -> tuple[float, tuple[int, ...]]:
        """`travel` has the doors in front as wide as they go. The robot may leave one narrower."""
        world, (share, blockers) = self._world, travel.by_hand
        for front in travel.fronts:
            stop, in_its_way = self._limit(front)
            if stop < len(world.stops) - 1:
                door = world.posed(world.parts[front].solids, {front: stop})
                contact = float(first_contacts(world, part, travel.swept, door).min())
                if contact < share:
                    share, blockers = contact, in_its_way or (world.parts[front].owner,)
        return share, blockers
