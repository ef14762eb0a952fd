"""The slow checks, whose answers depend on the installed MuJoCo and so stay out of the manifest."""

import os
from collections.abc import Iterator
from pathlib import Path

import mujoco

from audit.findings.codes import finding
from audit.scene.asset_paths import AssetPaths
from audit.scene.bodies import read_bodies
from audit.scene.full_load import refusal_of
from audit.scene.locate import HouseFiles
from navmesh import AuditError
from reports.files.disk import to_json, write_whole
from reports.files.store import DEEP_FINDINGS
from reports.records.manifest import SCHEMA_VERSION
from reports.records.verdicts import DeepFindings, Finding


def write_deep_findings(files: HouseFiles, folder: Path) -> None:
    findings = list(_variants(files))
    if refusal := refusal_of(str(files.xml)):
        message = (
            f"MuJoCo {mujoco.__version__} does not load it:"
            f" {refusal.replace(str(files.xml.parent) + os.sep, '')}"
        )
        findings.insert(0, finding("mujoco-refuses", files.xml.name, message))
    write_whole(
        folder / DEEP_FINDINGS, to_json(DeepFindings(SCHEMA_VERSION, mujoco.__version__, findings))
    )


def _variants(files: HouseFiles) -> Iterator[Finding]:
    plain = files.xml.with_stem(files.xml.stem.removesuffix("_ceiling"))
    ceiling = plain.with_stem(f"{plain.stem}_ceiling")
    if not (plain.exists() and ceiling.exists()):
        return
    try:
        roots = [
            {
                r.name: r
                for r in read_bodies(str(path), AssetPaths(files.trees)).roots
                if not r.name.startswith("ceiling")
            }
            for path in (plain, ceiling)
        ]
    except AuditError as error:
        yield finding("variants-differ", plain.name, f"The other variant cannot be read: {error}")
        return
    for name in sorted(roots[0].keys() | roots[1].keys()):
        one, other = (variant.get(name) for variant in roots)
        if one is None or other is None:
            has, lacks = (ceiling, plain) if one is None else (plain, ceiling)
            yield finding("variants-differ", name, f"It is in {has.name} and not in {lacks.name}.")
        elif one.joint_names != other.joint_names:
            yield finding(
                "variants-differ",
                name,
                f"Its joints differ between {plain.name} and {ceiling.name}.",
            )
        elif (moved := float(abs(one.position - other.position).max())) > 0.01:
            yield finding(
                "variants-differ",
                name,
                f"It lies {moved:.2f} m apart in {plain.name} and {ceiling.name}.",
            )
