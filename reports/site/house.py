"""A house's page."""

import math
from collections import defaultdict
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from reports.files.text import printable
from reports.plots.labels import ROOM_SCALE, place_labels
from reports.plots.plan import describe, house_title
from reports.plots.shapes import PlanShapes, centre_of, rings_of
from reports.records.digest import Digest
from reports.records.manifest import Manifest
from reports.records.objects import Object
from reports.records.poses import because
from reports.records.verdicts import Finding
from reports.site.paths import path_table
from reports.site.rendering import render

_SEVERITIES = ("error", "warning", "info")


def house_page(shapes: PlanShapes, digest: Digest, findings: list[Finding]) -> str:
    manifest = shapes.manifest
    west, south, east, north = shapes.bounds
    font_m = min(max(east - west, north - south) / 75, 0.19)
    things = [item for item in manifest.objects if item.kind != "structure" or item.joints]
    findings = sorted(findings, key=lambda finding: _SEVERITIES.index(finding.severity))
    return render(
        "house.html",
        root="../" * (digest.summary.folder.count("/") + 2),
        title=house_title(manifest),
        subtitle=describe(manifest),
        manifest=manifest,
        summary=digest.summary,
        findings=findings,
        shapes=shapes,
        things=things,
        known={room.name for room in manifest.rooms}.union(*(item.addresses for item in things)),
        view_box=f"{west:.2f} {-north:.2f} {east - west:.2f} {north - south:.2f}",
        font_m=round(font_m, 3),
        room_scale=ROOM_SCALE,
        labels=place_labels(shapes, font_m),
        outline=_outline,
        hull=lambda corners: shapely.MultiPoint(corners).convex_hull,
        centre_of=centre_of,
        degrees=math.degrees,
        data={
            "things": _cards(manifest, things, findings),
            "poses": [(pose.target, pose.purpose, pose.usable) for pose in manifest.poses],
            "paths": path_table(manifest),
        },
    )


def _outline(shape: BaseGeometry) -> str:
    """An SVG path. There, y runs down the page."""
    rings = (" ".join(f"{x:.3f},{-y:.3f}" for x, y in ring[:-1]) for ring in rings_of(shape))
    return "".join(f"M{ring}Z" for ring in rings)


def _cards(
    manifest: Manifest, things: list[Object], findings: list[Finding]
) -> list[dict[str, Any]]:
    """What the page says of each room and object. Rooms come first."""
    notes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for finding in findings:
        notes[finding.subject].append((finding.severity, f"{finding.code}: {finding.message}"))
    reasons: dict[str, list[str]] = defaultdict(list)
    for entry in manifest.unreachable:
        why = because(entry.reason, entry.blockers)
        reasons[entry.target].append(f"No pose to {entry.purpose}: {why}")

    def card(name: str, facts: list[str], item: Object | None = None) -> dict[str, Any]:
        addresses = item.addresses if item else [name]
        return {
            "id": name,
            "addresses": addresses,
            "body": item.body if item else "",
            "facts": [printable(fact) for fact in (*facts, *reasons[name])],
            "joints": [
                {
                    "id": joint.id,
                    "text": f"{joint.role}, {joint.kind}, {joint.closed:.3g} to {joint.open:.3g} "
                    + ("rad" if joint.kind == "hinge" else "m"),
                    "problems": reasons[joint.id],
                }
                for joint in (item.joints if item else [])
            ],
            "findings": [note for address in addresses for note in notes[address]],
        }

    rooms = [
        card(
            room.name,
            [f"{room.type or 'Unknown type'}, {room.area_m2:.1f} m²"]
            + ([f"Cut off: {room.narrowest.describe()}"] if room.narrowest else []),
        )
        for room in manifest.rooms
    ]
    return rooms + [card(item.id, _facts(item), item) for item in things]


def _facts(item: Object) -> list[str]:
    traits = [item.type, item.asset_id, "articulated" if item.articulated else "rigid"]
    traits += ["movable" if item.movable else None, "receptacle" if item.receptacle else None]
    facts = [", ".join(trait for trait in traits if trait)]
    if item.rests_on and item.rests_on != "floor":
        facts.append(f"{(item.relation or 'on').capitalize()} {item.rests_on}")
    if item.hidden_by:
        facts.append(f"Hidden behind {', '.join(item.hidden_by)}")
    return facts
