"""What was added, removed or changed between two manifests."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np

from reports.records.layout import Solid
from reports.records.manifest import Manifest

# Settling moves things by a few millimetres, which is no change.
_NOISE = 0.005
_NOT_COMPARED = {"id", "joints", "volumes", "alternatives", "box", "digest", "tool_version"}
_ANGLES = np.linspace(0, 2 * np.pi, 64, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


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
    changed += _solid_changes(old, new)
    changed += _cost_changes(old, new)
    return Diff(
        [s for s in after if s not in before], [s for s in before if s not in after], changed
    )


def _numbered(names: Iterable[str]) -> Iterator[str]:
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"


def _pose_names(manifest: Manifest) -> list[str]:
    return list(_numbered(f"{pose.purpose} pose of {pose.target}" for pose in manifest.poses))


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
    records |= {gap.id: gap for gap in manifest.gaps}
    places = _numbered(f"hiding place {place.volume}" for place in manifest.hiding_places)
    records |= dict(zip(places, manifest.hiding_places, strict=True))
    records |= {f"look-alike things of type {each.type}": each for each in manifest.look_alikes}
    records |= {f"retired id {address}": {} for address in manifest.retired_ids}
    records |= {name: {} for name in _solids_by_owner(manifest)}
    findings = _numbered(f"finding {f.code} on {f.subject}" for f in manifest.findings)
    records |= dict(zip(findings, manifest.findings, strict=True))
    records |= {f"task {task.task}": task for task in manifest.tasks}
    return dict(msgspec.to_builtins(records))


def _differs(old: Any, new: Any) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return not math.isclose(old, new, abs_tol=_NOISE)
    if isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) == len(new):
        return any(map(_differs, old, new))
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return any(_differs(old[key], new[key]) for key in old.keys() - {"alternatives"})
    return bool(old != new)


def _solids_by_owner(manifest: Manifest) -> dict[str, dict[str, list[Solid]]]:
    """Each owner's, by their kind and the joint that moves them."""
    groups = defaultdict[str, dict[str, list[Solid]]](dict)
    for solid in manifest.solids:
        part = f"{solid.kind} of {solid.joint}" if solid.joint else solid.kind
        groups[f"solids of {solid.owner}"].setdefault(part, []).append(solid)
    return groups


def _solid_changes(old: Manifest, new: Manifest) -> Iterator[Change]:
    before, after = _solids_by_owner(old), _solids_by_owner(new)
    for subject in (subject for subject in before if subject in after):
        for part in before[subject] | after[subject]:
            was, now = (each[subject].get(part, []) for each in (before, after))
            lost, gained = _unmatched(was, now), _unmatched(now, was)
            if lost or gained:
                yield Change(subject, part, _described(lost), _described(gained))


def _unmatched(solids: list[Solid], others: list[Solid]) -> list[Solid]:
    """Solids have no ids, and noise can change an outline's corners, so they match by extent."""
    if solids == others:
        return []
    theirs = np.array([_extents(solid) for solid in others]).reshape(-1, len(_ANGLES) + 2)
    return [s for s in solids if not (abs(theirs - _extents(s)).max(axis=1) <= _NOISE).any()]


def _extents(solid: Solid) -> np.ndarray:
    return np.append((np.array(solid.outline) @ _DIRECTIONS).max(axis=0), solid.z)


def _described(solids: list[Solid]) -> dict[str, Any] | None:
    if not solids:
        return None
    corners = np.array([(*xy, z) for solid in solids for xy in solid.outline for z in solid.z])
    return {"solids": len(solids), "box": [corners.min(0).tolist(), corners.max(0).tolist()]}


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
