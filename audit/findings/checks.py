"""Gathers a scan's findings, and holds the checks on what the robot can get to and open."""

from collections.abc import Iterator

from audit.findings.codes import finding
from audit.findings.placement import placement_findings
from audit.findings.sources import source_findings
from audit.survey.addresses import Addresses
from audit.survey.surveying import Survey
from reports.records.manifest import Manifest
from reports.records.poses import because
from reports.records.usability import Usability
from reports.records.verdicts import Finding

_TIGHT_M = 0.01
_SHARE_NOISE = 0.05
_ORDER = {"error": 0, "warning": 1, "info": 2}


def find_findings(survey: Survey, addresses: Addresses, manifest: Manifest) -> list[Finding]:
    findings = [
        *_access(manifest),
        *_overlaps(survey, addresses),
        *placement_findings(survey.scene, survey.storage, addresses.objects),
        *source_findings(survey.scene, addresses.objects, addresses.joints),
    ]
    return sorted(findings, key=lambda f: (_ORDER[f.severity], f.code, f.subject, f.message))


def _overlaps(survey: Survey, addresses: Addresses) -> Iterator[Finding]:
    for address, travel in zip(addresses.joints, survey.storage.travels, strict=True):
        if travel is None or travel.clear.share > travel.free.share - _SHARE_NOISE:
            continue
        passed = [k for k in travel.clear.blockers if k not in travel.free.blockers]
        if names := ", ".join(addresses.objects[k] for k in passed):
            message = (
                f"From {travel.clear.share:.0%} of its range it passes through {names}, which"
                " MuJoCo does not collide it with."
            )
            yield finding("joint-overlaps", address, message)


def _access(manifest: Manifest) -> Iterator[Finding]:
    if not manifest.navmesh.islands:
        yield finding("no-free-floor", manifest.house.name, "The robot fits nowhere in this house.")
    usability = Usability(manifest)
    cut_off = {room.name for room in manifest.rooms if not room.reachable}
    for room in manifest.rooms:
        if room.narrowest is not None:
            message = (
                f"The robot needs {2 * manifest.robot.radius_m:.3f} m, and"
                f" {room.narrowest.describe()}."
            )
            if room.widest_radius_m >= manifest.robot.radius_m:
                message = f"Only the disk gets in, not the footprint: {room.narrowest.describe()}."
            yield finding("room-unreachable", room.name, message)
        elif (spare := room.widest_radius_m - manifest.robot.radius_m) < _TIGHT_M:
            message = f"The robot gets in with {max(spare, 0) * 1000:.0f} mm to spare on each side."
            yield finding("room-tight", room.name, message)
    reasons = {entry.target: entry for entry in manifest.unreachable if entry.purpose == "reach"}
    for item in manifest.objects:
        for joint in item.joints:
            is_blocked = (joint.free_travel or 0.0) < (joint.opened_at or 0.0)
            if is_blocked and joint.blockers and joint.role != "handle":
                message = (
                    f"It opens {joint.free_travel:.0%} of its range before it hits"
                    f" {', '.join(joint.blockers)}."
                )
                # A leaf that the file already has open is only in the way if someone shuts it.
                usual = item.kind == "pickup" or joint.value == joint.open
                if joint.blockers != [item.id]:
                    yield finding("joint-blocked", joint.id, message, usual)
        if not (item.receptacle or item.kind == "pickup") or usability.usable(item.id, "reach"):
            continue
        why = "its pose is off the main island"
        if entry := reasons.get(item.id):
            why = because(entry.reason, entry.blockers)
        code = "pickup-unreachable" if item.kind == "pickup" else "receptacle-unreachable"
        yield finding(code, item.id, f"The robot cannot reach it: {why}.", item.room in cut_off)
