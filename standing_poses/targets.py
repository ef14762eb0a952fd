"""Which poses a house needs, and in what order to look for them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from navmesh.packed import Floats
from standing_poses.finder import Aim, Answer, Finder, Question
from standing_poses.results import (
    Failure,
    Pose,
    Poses,
    Reason,
    Refusal,
    Site,
    Stance,
    Target,
    Thing,
)
from standing_poses.sweeps import first_contacts
from standing_poses.travel import Travel, with_fronts
from standing_poses.volumes import Access, Volume
from standing_poses.world import Opened, apply

# How much better a fresh spot must be to be preferred to one that is in use.
_REUSE_FOR_VOLUME, _REUSE_ALWAYS = 0.5, 10.0
# A further pose is worth having if it adds this share of a surface.
_LEAST_GAIN = 0.08
_MOST_POSES_PER_VOLUME = 6


@dataclass(frozen=True)
class Targets:
    """`sites` is by object and `access` by volume. `controls` are levers, which guard nothing."""

    sites: list[Site]
    volumes: list[Volume]
    access: list[Access]
    travels: list[Travel | None]
    things: list[Thing]
    controls: list[int]


def find_poses(finder: Finder, targets: Targets) -> Poses:
    """A pose or a reason for each volume, receptacle, guarding part, control and thing."""
    planner = _Planner(finder, targets)
    guarded: dict[int, list[int]] = {part: [] for part in targets.controls}
    for index, access in enumerate(targets.access):
        for part in access.guards:
            guarded.setdefault(part, []).extend([index] if part in access.nearest else [])
    for index, access in enumerate(targets.access):
        owner = targets.volumes[index].owner
        if not access.guards and not finder.world.small[owner]:
            planner.serve_volume(Target("object", owner), index, None)
    for part in sorted(guarded):
        planner.serve_part(
            part, sorted(guarded[part], key=lambda k: -targets.volumes[k].half.prod())
        )
    planner.sum_up()
    for thing in targets.things:
        planner.serve_thing(thing)
    return planner.poses


class _Planner:
    def __init__(self, finder: Finder, targets: Targets) -> None:
        self.finder, self.world, self.robot, self.targets = (
            finder,
            finder.world,
            finder.robot,
            targets,
        )
        self.poses = Poses()
        self._in_use: dict[int, list[Pose]] = defaultdict(list)
        self._refused: dict[int, Refusal] = {}
        self._open_volumes = defaultdict(list)
        for index, volume in enumerate(targets.volumes):
            if not targets.access[index].guards:
                self._open_volumes[volume.owner].append(index)
        self._least_stop = int(np.searchsorted(self.world.stops, self.robot.open_threshold + 5e-4))
        self._least_stop = min(self._least_stop, len(self.world.stops) - 1)

    def serve_part(self, part: int, volumes: list[int]) -> None:
        """An `open` pose, at the same spot as the first volume's `reach` pose if there is one."""
        owner, target = self.world.parts[part].owner, Target("part", part)
        needed = with_fronts(self.targets.travels, self.world.lineage(part)[::-1])
        outcome, travel = self._blocked(needed), self.targets.travels[part]
        shared, pulled = None, None
        if outcome is None and travel is not None:
            site = self._site(owner, part)
            pulls = _Lazy(
                self.finder.to_open(site, part, travel.closed.handle, opened)
                for opened in self._openings(needed)
            )
            if volumes:
                shared = self._first(self._with_volume(pulls, volumes[0]), owner, _REUSE_FOR_VOLUME)
            result = shared or self._solve(pulls, owner, owner, _REUSE_FOR_VOLUME)
            pulled, outcome = (result, None) if isinstance(result, Answer) else (None, result)
        if pulled:
            self._keep(
                owner, Pose(target, "open", pulled.pulls, pulled.question.opened, pulled.island)
            )
        elif outcome:
            self.poses.failed.append(Failure(target, "open", *outcome))
        for volume in volumes:
            if outcome is None:
                self.serve_volume(target, volume, part, shared if volume == volumes[0] else None)
            else:  # What cannot be opened cannot be reached into.
                self._refused.setdefault(volume, outcome)

    def serve_volume(
        self, target: Target, index: int, part: int | None, answer: Answer | None = None
    ) -> None:
        volume, guards = self.targets.volumes[index], self.targets.access[index].guards
        site = self._site(volume.owner, part)

        def questions(needed: list[int]) -> Iterator[Question | Reason]:
            for opened in self._openings(needed):
                aim = self._aim_at(volume, opened)
                yield aim if isinstance(aim, Reason) else self.finder.to_reach(site, aim, opened)

        result = answer or self._solve_behind(guards, part, questions, volume.owner, volume.owner)
        if not isinstance(result, Answer):
            self._refused[index] = result
            return
        question, best = result.question, self.poses.covered.get(index, 0.0)
        assert question.aim is not None
        aim, covered = question.aim, np.zeros(len(question.aim.goal.points), bool)
        for count in range(_MOST_POSES_PER_VOLUME):
            reached = self.finder.reached(aim, result.stances[0])
            if count and (reached & ~covered).mean() < _LEAST_GAIN:
                break
            covered |= reached
            share = max(float(reached.mean()), 1 / len(reached))
            pose = Pose(
                target, "reach", result.stances, question.opened, result.island, index, share
            )
            self._keep(volume.owner, pose)
            best = max(best, share, float(covered.mean()))
            # A drawer or a small shelf is served by one pose, whatever it leaves at the back.
            if 1 - covered.mean() < _LEAST_GAIN or volume.half[:2].max() < self.robot.reach_m / 2:
                break
            rest = aim._replace(goal=aim.goal._replace(points=aim.goal.points[~covered]))
            further = self.finder.to_reach(replace(site, front=(0.0, 0.0)), rest, question.opened)
            more = self.finder.ask(further, np.empty((0, 4)), on_main=result.island == 0)
            if more is None:
                break
            result = more
        self.poses.covered[index] = best

    def serve_thing(self, thing: Thing) -> None:
        target, targets = Target("object", thing.owner), self.targets
        host, (guards, nearest) = thing.host, thing.enclosure[:2] if thing.enclosure else ((), ())
        site = replace(targets.sites[thing.owner], front=(0.0, 0.0))
        firm = [] if host is None else [host]

        def questions(needed: list[int]) -> Iterator[Question | Reason]:
            for opened in self._openings(needed):
                points = apply(self.world.transform(thing.carrier, opened), thing.grasps)
                aim = self.finder.aim(points, self.robot.reach_m, opened, firm, thing.owner)
                yield aim if isinstance(aim, Reason) else self.finder.to_reach(site, aim, opened)

        unopened = [f for f in self.poses.failed if f.purpose == "open"] if guards else []
        stuck = {f.target.number: (f.reason, f.blockers) for f in unopened}
        result: Answer | Refusal
        usable = [part for part in nearest if part not in stuck]
        if nearest and not usable:
            result = stuck[nearest[0]]
        else:
            only = usable[0] if len(usable) < len(nearest) else None
            result = self._solve_behind(guards, only, questions, thing.owner, host, _REUSE_ALWAYS)
        if isinstance(result, Answer):
            opened = result.question.opened
            self.poses.found.append(Pose(target, "reach", result.stances, opened, result.island))
        else:
            self.poses.failed.append(Failure(target, "reach", *result))
        # The inside of a bowl is reached, or not, where the bowl is.
        for index in self._open_volumes[thing.owner]:
            if isinstance(result, Answer):
                self.poses.covered[index] = 1.0
            else:
                self.poses.refused[index] = result

    def sum_up(self) -> None:
        """Gives each receptacle and guarding part an answer of its own, from its volumes'."""
        targets, poses = self.targets, self.poses
        # The main island first, then the pose that covers the most, for `House.pose` takes the first.
        poses.found.sort(key=lambda pose: (pose.island > 0, -self._area(pose)))
        served = {
            pose.target for pose in poses.found if pose.purpose == "reach" and not pose.island
        }
        by_target: dict[Target, list[int]] = defaultdict(list)
        for index, (volume, access) in enumerate(zip(targets.volumes, targets.access, strict=True)):
            if not self.world.small[volume.owner]:
                by_target[Target("object", volume.owner)].append(index)
            for part in access.guards:
                by_target[Target("part", part)].append(index)
            if index not in poses.covered and index in self._refused:
                poses.refused[index] = self._refused[index]
        by_volume: dict[int | None, list[Pose]] = defaultdict(list)
        for pose in poses.found:
            by_volume[pose.volume].append(pose)
        for target, volumes in by_target.items():
            if target in served:
                continue
            behind = [pose for volume in volumes for pose in by_volume[volume]]
            if target.kind == "part":
                behind = [pose for pose in behind if target.number in pose.opened]
            if not behind:
                refusal = next((self._refused[k] for k in volumes if k in self._refused), None)
                refusal = refusal or self._open_refusal(target)
                poses.failed.append(Failure(target, "reach", *refusal))
                continue
            best = min(
                behind, key=lambda pose: (pose.island > 0, len(pose.opened), -self._area(pose))
            )
            if best.target != target:
                poses.found.insert(0, replace(best, target=target))

    def _open_refusal(self, target: Target) -> Refusal:
        failure = next((f for f in self.poses.failed if f.target == target), None)
        return (failure.reason, failure.blockers) if failure else (Reason.NO_LINE, ())

    def _area(self, pose: Pose) -> float:
        if pose.volume is None or pose.covers is None:
            return 0.0
        return round(pose.covers * float(self.targets.volumes[pose.volume].half[:2].prod()), 4)

    def _solve_behind(
        self,
        guards: tuple[int, ...],
        part: int | None,
        questions: Callable[[list[int]], Iterator[Question | Reason]],
        owner: int,
        host: int | None,
        bonus: float = _REUSE_FOR_VOLUME,
    ) -> Answer | Refusal:
        """Opens `part` alone if that is enough, as with one leaf of two, or else all the guards."""
        travels = self.targets.travels
        alone = with_fronts(travels, self.world.lineage(part)[::-1]) if part is not None else []
        choices = [needed for needed in (alone, list(guards)) if needed or not guards]
        choices = choices[:1] if set(alone) == set(guards) else choices
        usable = [needed for needed in choices if self._blocked(needed) is None]
        if not usable:
            return self._blocked(choices[0]) or (Reason.JOINT_BLOCKED, ())
        asked = _Lazy(question for needed in usable for question in questions(needed))
        return self._solve(asked, owner, host, bonus)

    def _solve(
        self, asked: "_Lazy", owner: int, host: int | None, bonus: float
    ) -> Answer | Refusal:
        answer = self._first(asked, host, bonus)
        if answer is not None:
            return answer
        questions = [question for question in asked if isinstance(question, Question)]
        if not questions:
            return next(reason for reason in asked if isinstance(reason, Reason)), ()
        return self.finder.insist(questions) or self.finder.explain(questions, owner)

    def _first(
        self, questions: Iterable[Question | Reason], host: int | None, bonus: float
    ) -> Answer | None:
        known = self._known(host, bonus)
        for question in questions:
            if isinstance(question, Question) and (answer := self.finder.ask(question, known)):
                return answer
        return None

    def _with_volume(self, pulls: "_Lazy", index: int) -> Iterator[Question]:
        for pull in pulls:
            if isinstance(pull, Question):
                aim = self._aim_at(self.targets.volumes[index], pull.opened)
                if not isinstance(aim, Reason):
                    yield replace(pull, aim=aim)

    def _aim_at(self, volume: Volume, opened: Opened) -> Aim | Reason:
        transform = self.world.transform(volume.carrier, opened)
        lift = float(apply(transform, volume.centre)[2] - volume.centre[2])
        low, high = self.finder.hand_range
        points = apply(transform, volume.hand_points(low - lift, high - lift))
        return self.finder.aim(points, self.robot.reach_m, opened, [volume.owner])

    def _openings(self, needed: list[int]) -> Iterator[Opened]:
        """The last part at a few stops, widest first, with those before it as wide as they go."""
        if not needed:
            yield {}
            return
        widest = {part: self._widest_stop(part) for part in needed}
        last, least = needed[-1], self._least_stop
        steps = 2 if widest[last] - least < 10 else 4
        stops = [widest[last] - (widest[last] - least) * k // steps for k in range(steps + 1)]
        for stop in dict.fromkeys(stops):
            yield {**widest, last: stop}

    def _widest_stop(self, part: int) -> int:
        travel = self.targets.travels[part]
        free = travel.free_share if travel else 0.0
        return int(np.searchsorted(self.world.stops, free + 1e-9, side="right")) - 1

    def _blocked(self, needed: list[int]) -> Refusal | None:
        for part in needed:
            travel = self.targets.travels[part]
            if travel is None or self._widest_stop(part) < self._least_stop:
                return Reason.JOINT_BLOCKED, travel.blockers if travel else ()
        # A drawer behind a door only comes out if the door, as far as it goes, is out of its way.
        for part in needed:
            travel = self.targets.travels[part]
            for front in travel.fronts if travel else ():
                if self._is_in_the_way(front, part):
                    return Reason.JOINT_BLOCKED, self._blockers(front)
        return None

    def _blockers(self, part: int) -> tuple[int, ...]:
        travel = self.targets.travels[part]
        return (travel.blockers if travel else ()) or (self.world.parts[part].owner,)

    def _is_in_the_way(self, front: int, part: int) -> bool:
        travel, stop = self.targets.travels[part], self._widest_stop(front)
        if travel is None or stop == len(self.world.stops) - 1:
            return False
        door = self.world.posed(self.world.parts[front].solids, {front: stop})
        return bool((first_contacts(self.world, part, travel.swept, door) < np.inf).any())

    def _site(self, owner: int, part: int | None) -> Site:
        site = self.targets.sites[owner]
        travel = self.targets.travels[part] if part is not None else None
        if travel is None or abs(travel.closed.outward[2]) > 0.7:
            return site
        return replace(site, front=tuple(travel.closed.outward[:2].tolist()))

    def _known(self, owner: int | None, bonus: float) -> Floats:
        poses = self._in_use[owner] if owner is not None else []
        stances: Iterable[Stance] = (pose.stances[0] for pose in poses if pose.island == 0)
        spots = dict.fromkeys((stance.x, stance.y, stance.yaw, bonus) for stance in stances)
        return np.array(list(spots)).reshape(-1, 4)

    def _keep(self, owner: int, pose: Pose) -> None:
        self.poses.found.append(pose)
        self._in_use[owner].append(pose)


class _Lazy:
    """Questions that are only put together when first needed, and can be gone through again."""

    def __init__(self, source: Iterator[Question | Reason]) -> None:
        self._source = source
        self._made: list[Question | Reason] = []

    def __iter__(self) -> Iterator[Question | Reason]:
        yield from self._made[:]
        for question in self._source:
            self._made.append(question)
            yield question
