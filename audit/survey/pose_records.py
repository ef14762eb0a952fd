"""A survey's poses, reasons and gaps as records."""

from itertools import pairwise

from audit.survey.addresses import Addresses
from audit.survey.rounding import number, rows, vector
from audit.survey.surveying import Survey
from navmesh.packed import Packed
from reports.records.coordinates import XY
from reports.records.poses import Alternative, Gap, Pose, Unreachable
from standing_poses import results
from standing_poses.results import Failure, Stance, Target

_PURPOSES = {"room": 0, "reach": 1, "open": 2}


def pose_records(survey: Survey, addresses: Addresses) -> tuple[list[Pose], list[Unreachable]]:
    """Sorted by target. A target's own poses stay best first."""
    outcomes = [*survey.rooms.outcomes, *survey.poses.found, *survey.poses.failed]
    names = {"object": addresses.objects, "part": addresses.joints, "room": addresses.rooms}
    poses, unreachable = [], []
    for outcome in outcomes:
        target = names[outcome.target.kind][outcome.target.number]
        if isinstance(outcome, Failure):
            blockers = [addresses.objects[k] for k in outcome.blockers]
            unreachable.append(Unreachable(target, outcome.purpose, outcome.reason.value, blockers))
        else:
            poses.append(_pose(survey, addresses, target, outcome))
    for records in (poses, unreachable):
        records.sort(key=lambda r: (r.target.startswith("inst:"), r.target, _PURPOSES[r.purpose]))
    return poses, unreachable


def gap_records(survey: Survey, addresses: Addresses) -> list[Gap]:
    records = []
    for volume, stances, reason in survey.gaps:
        owner = addresses.objects[volume.owner]
        found = results.Solution(Target("object", volume.owner), "reach", stances, {}, 0)
        pose = _pose(survey, addresses, f"{owner}/under", found) if stances else None
        records.append(
            Gap(
                id=f"{owner}/under",
                object=owner,
                center=vector(volume.centre),
                size=vector(2 * volume.half),
                yaw=number(volume.yaw),
                pose=pose,
                reason=reason and reason.value,
            )
        )
    return sorted(records, key=lambda gap: gap.id)


def _pose(survey: Survey, addresses: Addresses, target: str, pose: results.Solution) -> Pose:
    scene = survey.scene

    def alternative(stance: Stance) -> Alternative:
        shoulder = round(stance.shoulder_z - scene.floor.z, 4)
        # Rounded down, so that a margin that is asked for is really there.
        clearance = int(stance.clearance_m * 1000 + 1e-6) / 1000
        u, v, w = stance.point  # The search has rounded it. Adding zero turns -0.0 into 0.0.
        return Alternative(
            x=stance.x + 0.0,
            y=stance.y + 0.0,
            yaw=stance.yaw + 0.0,
            point=(u + 0.0, v + 0.0, w + 0.0),
            shoulder_m=shoulder,
            clearance_m=clearance,
        )

    best, *others = map(alternative, pose.stances)
    values = {
        scene.joints[part].raw.name: number(scene.joints[part].value_at(scene.world.stops[stop]), 5)
        for part, stop in pose.opened.items()
    }
    return Pose(
        target=target,
        purpose=pose.purpose,
        x=best.x,
        y=best.y,
        yaw=best.yaw,
        point=best.point,
        shoulder_m=best.shoulder_m,
        clearance_m=best.clearance_m,
        joint_values=values,
        island=pose.island,
        usable=pose.island == 0,
        volume=None if pose.volume is None else addresses.volumes[pose.volume],
        covers=None if pose.covers is None else number(pose.covers),
        alternatives=others,
        drivable=pose.island == 0,
        part_outlines=[] if pose.outlines is None else _rings(pose.outlines),
    )


def _rings(outlines: Packed) -> list[list[XY]]:
    corners, starts = rows(outlines.points), outlines.starts.tolist()
    return [list(dict.fromkeys(corners[first:last])) for first, last in pairwise(starts)]
