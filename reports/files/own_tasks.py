"""The verdicts on the user's own tasks, kept beside a manifest for the report."""

import hashlib
from pathlib import Path

from msgspec.structs import replace

from reports.files.disk import read_bytes, to_json, write_whole
from reports.files.names import OWN_TASKS
from reports.files.store import read_record
from reports.records.manifest import SCHEMA_VERSION, Manifest
from reports.records.verdicts import OwnTasks, Task

_STALE = "The house was scanned again since this was judged. Run `audit tasks --tasks` again."


def write_own_tasks(manifest_file: Path, tasks: list[Task]) -> None:
    record = OwnTasks(SCHEMA_VERSION, _checksum(manifest_file), tasks)
    write_whole(manifest_file.with_name(OWN_TASKS), to_json(record))


def with_own_tasks(manifest: Manifest, manifest_file: Path) -> Manifest:
    """With the user's tasks added, each in place of a built-in one of its name."""
    if not (file := manifest_file.with_name(OWN_TASKS)).exists():
        return manifest
    record = read_record(file, OwnTasks)
    is_current = record.manifest_sha256 == _checksum(manifest_file)
    own = [task if is_current else Task(task.task, "unknown", _STALE) for task in record.tasks]
    return replace(manifest, tasks=list({t.task: t for t in (*manifest.tasks, *own)}.values()))


def _checksum(file: Path) -> str:
    return hashlib.sha256(read_bytes(file)).hexdigest()
