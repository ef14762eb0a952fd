"""What was added, removed or changed between two manifests."""

import math
from typing import Any

import msgspec
import numpy as np

from reports.records.manifest import Manifest

# Settling moves things by a few millimetres, which is no change.
_NOISE = 0.005
_NOT_COMPARED = {"id", "joints", "volumes", "alternatives", "box", "digest", "tool_version"}


class Change(msgspec.Struct):
    subject: str
    field: str
    old: Any
    new: Any


class Diff(msgspec.Struct):
    added: list[str]
    removed: list[str]
    changed: list[Change]


def diff(old: Manifest, new: Manifest) -> Diff:
    before, after = _entries(old), _entries(new)
    changed = [
        Change(subject, field, value, after[subject][field])
        for subject, fields in before.items()
        if subject in after
        for field, value in fields.items()
        if field not in _NOT_COMPARED and _differs(value, after[subject][field])
    ]
    changed += _cost_changes(old, new)
    return Diff(
        [s for s in after if s not in before], [s for s in before if s not in after], changed
    )


def _pose_names(manifest: Manifest) -> list[str]:
    seen: dict[str, int] = {}
    names = []
    for pose in manifest.poses:
        name = f"{pose.purpose} pose of {pose.target}"
        seen[name] = seen.get(name, 0) + 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _entries(manifest: Manifest) -> dict[str, dict[str, Any]]:
    records: dict[str, Any] = {"house": manifest.house, "robot": manifest.robot}
    records["navmesh"] = {
        "area_m2": manifest.navmesh.area_m2,
        "islands": len(manifest.navmesh.islands),
    }
    records |= {room.name: room for room in manifest.rooms}
    for link in manifest.connections:
        records[
            f"{link.kind} between {' and '.join(link.rooms)} ({link.object or link.span[0]})"
        ] = link
    for item in manifest.objects:
        records |= {part.id: part for part in (item, *item.joints, *item.volumes)}  # type: ignore[attr-defined]
    records |= dict(zip(_pose_names(manifest), manifest.poses, strict=True))
    records |= {f"unreachable {u.target} ({u.purpose})": u for u in manifest.unreachable}
    records |= {f"finding {f.code} on {f.subject}": f for f in manifest.findings}
    records |= {f"task {task.task}": task for task in manifest.tasks}
    return dict(msgspec.to_builtins(records))


def _differs(old: Any, new: Any) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return not math.isclose(old, new, abs_tol=_NOISE)
    if isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) == len(new):
        return any(map(_differs, old, new))
    return bool(old != new)


def _cost_changes(old: Manifest, new: Manifest) -> list[Change]:
    """One change for the whole table: the trip whose cost moved most."""
    before, after = ({n: k for k, n in enumerate(_pose_names(m))} for m in (old, new))
    shared = [name for name in before if name in after]
    if not shared:
        return []
    tables = []
    for manifest, index in ((old, before), (new, after)):
        rows = [index[name] for name in shared]
        tables.append(np.array(manifest.costs_m, float)[np.ix_(rows, rows)])
    moved = np.abs(np.nan_to_num(tables[0], nan=1e6) - np.nan_to_num(tables[1], nan=1e6))
    trips = int((np.triu(moved) > 4 * _NOISE).sum())
    if not trips:
        return []
    i, j = np.unravel_index(moved.argmax(), moved.shape)
    was, now = (None if np.isnan(table[i, j]) else float(table[i, j]) for table in tables)
    return [Change("costs_m", f"{trips} trips, most of all {shared[i]} to {shared[j]}", was, now)]
