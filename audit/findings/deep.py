"""The slow checks, whose answers depend on the installed MuJoCo and so stay out of the manifest."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import mujoco

from audit.findings.codes import finding
from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.bodies import read_bodies
from audit.mjcf.full_load import refusal_of
from audit.mjcf.trees import VERSION_FOLDER, tree_of, versions_of
from audit.scene.locate import HouseFiles
from navmesh import AuditError
from reports.records.manifest import SCHEMA_VERSION
from reports.records.verdicts import DeepFindings, Finding


def deep_findings(files: HouseFiles) -> DeepFindings:
    findings = list(_variants(files))
    with _as_installed(files.xml) as xml:
        if refusal := refusal_of(str(xml)):
            cause = refusal.replace(str(xml.parent) + os.sep, "")
            message = f"MuJoCo {mujoco.__version__} does not load it: {cause}"
            findings.insert(0, finding("mujoco-refuses", files.xml.name, message))
    return DeepFindings(SCHEMA_VERSION, mujoco.__version__, findings)


@contextmanager
def _as_installed(xml: Path) -> Iterator[Path]:
    """A versioned tree's scenes only find their objects through links, as MolmoSpaces makes."""
    tree = tree_of(xml)
    if tree is None or not VERSION_FOLDER.fullmatch(xml.parent.name):
        yield xml
        return
    with tempfile.TemporaryDirectory() as scratch:
        links = {f"objects/{each.name}": versions_of(each)[0] for each in tree.glob("objects/*/")}
        for name, target in (links | {"scenes/set": xml.parent}).items():
            Path(scratch, name).parent.mkdir(exist_ok=True)
            Path(scratch, name).symlink_to(target)
        yield Path(scratch, "scenes/set", xml.name)


def _variants(files: HouseFiles) -> Iterator[Finding]:
    if (twin := files.other_variant) is None:
        return
    plain, ceiling = sorted((files.xml, twin.xml), key=lambda path: len(path.name))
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
