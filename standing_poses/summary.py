"""Gives each receptacle and guarding part an answer of its own, from those of its volumes."""

from collections import defaultdict
from dataclasses import replace

from standing_poses.results import Failure, Outcomes, Reason, Refusal, Solution, Target, Targets
from standing_poses.world import World


def sum_up(world: World, targets: Targets, poses: Outcomes, unopened: dict[int, Refusal]) -> None:
    """Also puts each target's best pose first. `unopened` says why a part has no usable pose."""

    # A volume's further poses only fill in after its first, so they all rank as the first does.
    areas: dict[tuple[Target, int | None], float] = {}
    for pose in poses.found:
        if pose.volume is not None and pose.covers is not None:
            whole = float(targets.volumes[pose.volume].half[:2].prod())
            areas.setdefault((pose.target, pose.volume), round(pose.covers * whole, 4))

    def area(pose: Solution) -> float:
        return areas.get((pose.target, pose.volume), 0.0)

    poses.found.sort(key=lambda pose: (pose.island > 0, -area(pose)))
    served = {pose.target for pose in poses.found if pose.purpose == "reach" and not pose.island}
    by_volume: dict[int | None, list[Solution]] = defaultdict(list)
    for pose in poses.found:
        by_volume[pose.volume].append(pose)
    for target, volumes in _volumes_by_target(world, targets).items():
        if target in served:
            continue
        behind = [pose for volume in volumes for pose in by_volume[volume]]
        refusals = [poses.refused[volume] for volume in volumes if volume in poses.refused]
        if target.kind == "part":
            behind = [pose for pose in behind if target.number in pose.opened]
            refusals[:0] = [unopened[target.number]] if target.number in unopened else []
        if behind:
            best = min(behind, key=lambda pose: (pose.island > 0, len(pose.opened), -area(pose)))
            if best.target != target:
                poses.found.insert(0, replace(best, target=target))
        else:
            reason, blockers = refusals[0] if refusals else (Reason.NO_LINE, ())
            poses.failed.append(Failure(target, "reach", reason, blockers))


def _volumes_by_target(world: World, targets: Targets) -> dict[Target, list[int]]:
    """A thing to pick up is left out: its pose is for the thing, not for what it can hold."""
    by_target: dict[Target, list[int]] = defaultdict(list)
    for index, (volume, access) in enumerate(zip(targets.volumes, targets.access, strict=True)):
        if not world.small[volume.owner]:
            by_target[Target("object", volume.owner)].append(index)
        # Each of two doors that are objects of their own is a way into the one volume.
        for owner in {world.parts[part].owner for part in access.nearest} - {volume.owner}:
            by_target[Target("object", owner)].append(index)
        for part in access.guards:
            by_target[Target("part", part)].append(index)
    return by_target
