"""Which poses a house needs, and in what order to look for them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import tee

import numpy as np

from navmesh.packed import Floats
from standing_poses.finder import NO_SPOTS, Answer, Finder
from standing_poses.openings import Chain, Openings
from standing_poses.pulls import Pulls
from standing_poses.questions import Aim, Question
from standing_poses.results import (
    NO_FRONT,
    Failure,
    Outcomes,
    Reason,
    Refusal,
    Site,
    Solution,
    Target,
    Targets,
    Thing,
)
from standing_poses.summary import sum_up
from standing_poses.volumes import Volume
from standing_poses.world import Opened, apply

# How much better a fresh spot must be to be preferred to one that is in use.
_REUSE_FOR_VOLUME, _REUSE_FOR_THING = 0.5, 10.0
# A further pose is worth having if it adds this share of a surface.
_LEAST_GAIN = 0.08
_MOST_POSES_PER_VOLUME = 6

# A reason stands in for a question that no spot could answer.
Questions = Iterable[Question | Reason]


def find_poses(finder: Finder, targets: Targets) -> Outcomes:
    """A pose or a reason for each volume, receptacle, part that opens, and thing."""
    solver = _Solver(finder, targets)
    for index, (volume, access) in enumerate(zip(targets.volumes, targets.access, strict=True)):
        if not access.guards and not finder.world.small[volume.owner]:
            solver.serve_volume(index, None, None)
    # Nothing is reached into until it is known what the robot can open.
    guarded = _volumes_behind(targets, solver.openings)
    shared = {part: solver.serve_part(part, volumes) for part, volumes in guarded.items()}
    for part, volumes in guarded.items():
        for index in volumes:
            solver.serve_volume(index, part, shared[part] if index == volumes[0] else None)
    sum_up(finder.world, targets, solver.poses, solver.openings.stuck | solver.openings.cut_off)
    for thing in targets.things:
        solver.serve_thing(thing)
    return solver.poses


def _volumes_behind(targets: Targets, openings: Openings) -> dict[int, list[int]]:
    """Each part to open, in the order of opening, and the volumes next to it, largest first."""
    enclosures = [thing.enclosure for thing in targets.things if thing.enclosure]
    guards = {part for access in (*targets.access, *enclosures) for part in access.guards}
    chains = map(openings.chain, sorted(guards.union(targets.movable)))
    behind: dict[int, list[int]] = {part: [] for chain in chains for part in chain}
    for index, access in enumerate(targets.access):
        for part in access.nearest:
            behind[part].append(index)
    for volumes in behind.values():
        volumes.sort(key=lambda index: -targets.volumes[index].half.prod())
    return behind


class _Solver:
    def __init__(self, finder: Finder, targets: Targets) -> None:
        self.finder, self.world, self.targets = finder, finder.world, targets
        self.openings = Openings(self.world, targets.travels)
        self.poses = Outcomes()
        self._pulls = Pulls(finder, targets.travels)
        self._in_use: dict[int | None, dict[tuple[float, ...], None]] = defaultdict(dict)
        self._unguarded: dict[int, list[int]] = defaultdict(list)
        for index, volume in enumerate(targets.volumes):
            if not targets.access[index].guards:
                self._unguarded[volume.owner].append(index)

    def serve_part(self, part: int, volumes: list[int]) -> Answer | None:
        """Finds its `open` pose, and returns it if that spot serves the first volume too."""
        owner, target = self.world.parts[part].owner, Target("part", part)
        result = self._solve_pull(part, volumes)
        if not isinstance(result, Answer):
            self.openings.stuck[part] = result
            self.poses.failed.append(Failure(target, "open", *result))
            return None
        if result.refusal_on_main:
            self.openings.cut_off[part] = result.refusal_on_main
        else:
            self.poses.openable.add(part)
        opened = result.question.opened
        outlines = self.finder.part_outlines(part, opened)
        pull = Solution(target, "open", result.pulls, opened, result.island, outlines=outlines)
        self._pulls.found[part] = pull
        self.openings.settle(part, opened[part])
        self._keep(owner, pull)
        return result if result.question.aim else None

    def serve_volume(self, index: int, part: int | None, answer: Answer | None) -> None:
        """Through `part` alone if that is enough, as with one leaf of two, or else all guards."""
        volume, guards = self.targets.volumes[index], self.targets.access[index].guards
        site, owner = self._site(volume.owner, part), volume.owner
        result = answer or self._solve_reach(
            [guards] if part is None else [self.openings.chain(part), guards],
            partial(self._aim_at_volume, volume),
            site,
            owner,
            self._known(owner, _REUSE_FOR_VOLUME),
        )
        share = 0.0
        if isinstance(result, Answer):
            target = Target("object", owner) if part is None else Target("part", part)
            share = self._cover(target, index, result)
            if not self.targets.access[index].walled or self._reaches_low(result):
                self.poses.reached_low.add(index)
        self._record(index, result, share)

    def serve_thing(self, thing: Thing) -> None:
        target = Target("object", thing.owner)
        guards, nearest = thing.enclosure[:2] if thing.enclosure else ((), ())
        result = self._solve_reach(
            [guards, *map(self.openings.chain, nearest)],
            partial(self._aim_at_thing, thing),
            replace(self.targets.sites[thing.owner], front=NO_FRONT),
            thing.owner,
            self._known(thing.host, _REUSE_FOR_THING),
        )
        if isinstance(result, Answer):
            opened = result.question.opened
            self.poses.found.append(
                Solution(target, "reach", result.stances, opened, result.island)
            )
        else:
            self.poses.failed.append(Failure(target, "reach", *result))
        # The inside of a bowl is reached, or not, where the bowl is.
        for index in self._unguarded[thing.owner]:
            self._record(index, result, 1.0)
            self.poses.reached_low.add(index)

    def _record(self, volume: int, result: Answer | Refusal, share: float) -> None:
        """Only the main island's poses count as covering a volume, by whichever way in is best."""
        covered = self.poses.covered
        refusal = result.refusal_on_main if isinstance(result, Answer) else result
        if refusal is None:
            covered[volume] = max(share, covered.get(volume, 0.0))
            self.poses.refused.pop(volume, None)
        elif volume not in covered:
            self.poses.refused.setdefault(volume, refusal)

    def _cover(self, target: Target, index: int, first: Answer) -> float:
        """Keeps poses until little of a volume is left. Returns the share that they reach."""
        volume, question = self.targets.volumes[index], first.question
        aim, site = question.aims[-1], replace(question.site, front=NO_FRONT)
        covered, least = np.zeros(len(aim.goal.points), bool), 1 / len(aim.goal.points)
        # A drawer or a small shelf is served by one pose, whatever it leaves at the back.
        is_small = volume.half[:2].max() < self.finder.robot.reach_m / 2
        answer: Answer | None = first
        for count in range(1, _MOST_POSES_PER_VOLUME + 1):
            if answer is None:
                break
            reached = self.finder.reached(aim, answer.stances[0])
            if count > 1 and _share(reached & ~covered) < _LEAST_GAIN:
                break
            covered |= reached
            share, opened = max(_share(reached), least), question.opened
            pose = Solution(target, "reach", answer.stances, opened, answer.island, index, share)
            self._keep(volume.owner, pose)
            if is_small or first.island or _share(~covered) < _LEAST_GAIN:
                break
            rest = aim._replace(goal=aim.goal._replace(points=aim.goal.points[~covered]))
            answer = self.finder.ask(self.finder.to_reach(site, rest, opened, question.previous))
        return max(_share(covered), least)

    def _reaches_low(self, answer: Answer) -> bool:
        """From this spot or any other. A hand may get into a deep drawer and not to its bottom."""
        question, aim = answer.question, answer.question.aims[-1]
        points = aim.goal.points
        lowest = points[:, -1:] if points.shape[1] > 1 else points
        low = aim._replace(goal=aim.goal._replace(points=np.ascontiguousarray(lowest)))
        if self.finder.reached(low, answer.stances[0]).any():
            return True
        other = self.finder.to_reach(question.site, low, question.opened, question.previous)
        return bool(
            self.finder.ask(other) or self.finder.ask(other, spots=self.finder.fine_spots([other]))
        )

    def _solve_pull(self, part: int, volumes: list[int]) -> Answer | Refusal:
        chain, travel = self.openings.chain(part), self.targets.travels[part]
        refusal = self.openings.refusal(chain) or self._pulls.clash(chain[:-1])
        if refusal or travel is None:
            return refusal or (Reason.JOINT_BLOCKED, ())
        owner = self.world.parts[part].owner
        site, known = self._site(owner, part), self._known(owner, _REUSE_FOR_VOLUME)
        previous, settings = (
            self._pulls.last_stance(chain[:-1]),
            list(self.openings.settings(chain)),
        )
        pull_to = partial(self.finder.to_open, site, part, travel.closed.handle, previous=previous)
        if not volumes:
            return self._solve(map(pull_to, settings), owner, known)
        volume = self.targets.volumes[volumes[0]]
        if self.world.parts[part].turn_rad:
            # A door is in the way of all that is behind it, so width matters more than one spot.
            result = self._solve(map(pull_to, settings), owner, known)
            if not isinstance(result, Answer) or result.island:
                return result
            result = self._pulls.widened(result, part, settings[0][part], pull_to, known)
            return self._pull_and_reach(result.question, volume, known) or result
        pulls, pulls_again = tee(map(pull_to, settings))
        for pull in pulls:
            if isinstance(pull, Question) and (both := self._pull_and_reach(pull, volume, known)):
                return self.openings.refusal_on_main(chain) or both
        return self._solve(pulls_again, owner, known)

    def _pull_and_reach(self, pull: Question, volume: Volume, known: Floats) -> Answer | None:
        aim = self._aim_at_volume(volume, pull.opened)
        return self.finder.ask(replace(pull, aim=aim), known) if isinstance(aim, Aim) else None

    def _solve_reach(
        self,
        chains: list[Chain],
        aim_at: Callable[[Opened], Aim | Reason],
        site: Site,
        owner: int,
        known: Floats,
    ) -> Answer | Refusal:
        """Each of `chains` is a way in, and the first that works is taken."""
        openings = self.openings
        refusals = {chain: openings.refusal(chain) or self._pulls.clash(chain) for chain in chains}
        usable = [chain for chain, refusal in refusals.items() if refusal is None]
        if not usable:
            return next(refusal for refusal in refusals.values() if refusal)
        usable = [chain for chain in usable if not openings.refusal_on_main(chain)] or usable

        def questions() -> Iterator[Question | Reason]:
            for chain in usable:
                opened = self._pulls.as_pulled(chain)
                aim, previous = aim_at(opened), self._pulls.last_stance(chain)
                yield (
                    aim
                    if isinstance(aim, Reason)
                    else self.finder.to_reach(site, aim, opened, previous)
                )

        return self._solve(questions(), owner, known)

    def _solve(self, questions: Questions, owner: int, known: Floats) -> Answer | Refusal:
        """Questions are costly to put together, and the first is usually enough."""
        unanswered, reasons = [], []
        for question in questions:
            if isinstance(question, Reason):
                reasons.append(question)
            elif answer := self.finder.ask(question, known):
                return self._if_openable(answer)
            else:
                unanswered.append(question)
        if not unanswered:
            return reasons[0], ()
        result = self.finder.insist(unanswered, owner)
        return self._if_openable(result) if isinstance(result, Answer) else result

    def _if_openable(self, answer: Answer) -> Answer | Refusal:
        """A spot on the main island is no use behind a door that opens only from another."""
        refusal = self.openings.refusal_on_main(list(answer.question.opened))
        return refusal if refusal and not answer.island else answer

    def _aim_at_volume(self, volume: Volume, opened: Opened) -> Aim | Reason:
        transform = self.world.transform(volume.carrier, opened)
        lift = float(apply(transform, volume.centre)[2] - volume.centre[2])
        low, high = self.finder.hand_range
        points = apply(transform, volume.hand_points(low - lift, high - lift))
        return self.finder.aim(points, self.finder.robot.reach_m, opened, [volume.owner])

    def _aim_at_thing(self, thing: Thing, opened: Opened) -> Aim | Reason:
        points = apply(self.world.transform(thing.carrier, opened), thing.grasps)
        firm = [] if thing.host is None else [thing.host]
        return self.finder.aim(points, self.finder.robot.reach_m, opened, firm, thing.owner)

    def _site(self, owner: int, part: int | None) -> Site:
        """A door or a drawer has a front of its own. A lid has its object's."""
        site = self.targets.sites[owner]
        travel = self.targets.travels[part] if part is not None else None
        if travel is None or abs(travel.closed.outward[2]) > 0.7:
            return site
        return replace(site, front=tuple(travel.closed.outward[:2].tolist()))

    def _known(self, owner: int | None, bonus: float) -> Floats:
        spots = self._in_use[owner]
        return np.array([(*spot, bonus) for spot in spots]) if spots else NO_SPOTS

    def _keep(self, owner: int, pose: Solution) -> None:
        self.poses.found.append(pose)
        if not pose.island:
            self._in_use[owner][pose.stances[0][:3]] = None


def _share(flags: np.ndarray) -> float:
    return int(np.count_nonzero(flags)) / len(flags)
