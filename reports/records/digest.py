"""The little that the index and the many-house figures need of each house."""

from collections import Counter

import numpy as np
from msgspec import Struct

from reports.records.manifest import Manifest
from reports.records.summary import Summary, summarise
from reports.records.usability import Usability
from reports.records.verdicts import Finding, Severity, Verdict


class Digest(Struct):
    """`types` has the number of objects of each type, and how many of those are articulated.

    `trip_m` is the median and the longest geodesic between the spots of usable poses.
    """

    summary: Summary
    types: dict[str, tuple[int, int]]
    findings: list[tuple[str, Severity, int]]
    tasks: dict[str, Verdict]
    trip_m: tuple[float, float] | None

    @property
    def reachable_share(self) -> float | None:
        total, reachable = self.summary.receptacles, self.summary.receptacles_reachable
        return (reachable or 0) / total if total else None


def digest_of(manifest: Manifest, folder: str, findings: list[Finding]) -> Digest:
    summary = summarise(manifest, folder)
    severities = Counter(finding.severity for finding in findings)
    summary.errors, summary.warnings = severities["error"], severities["warning"]
    things = [item for item in manifest.objects if item.kind != "structure"]
    articulated = Counter(item.type for item in things if item.articulated)
    types = Counter(item.type for item in things)
    codes = Counter((finding.code, finding.severity) for finding in findings)
    spots = {pose.xy for pose in Usability(manifest).usable_poses}
    rows = list({p.xy: row for row, p in enumerate(manifest.poses) if p.xy in spots}.values())
    trips = np.array([manifest.costs_m[a][b] for a in rows for b in rows if a < b], float)
    trips = trips[np.isfinite(trips)]
    return Digest(
        summary=summary,
        types={name: (number, articulated[name]) for name, number in types.items()},
        findings=[(code, severity, number) for (code, severity), number in codes.items()],
        tasks={task.task: task.verdict for task in manifest.tasks},
        trip_m=(float(np.median(trips)), float(trips.max())) if len(trips) else None,
    )
