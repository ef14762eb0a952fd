"""Digests of our own source, since an install from git changes without a new version number."""

import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).parents[1]

_PACKAGE = rb"(?:audit|reports|standing_poses|navmesh)\b[\w.]*"
# Parsing the files would take a fifth of a second. The linter keeps imports in these forms.
_IMPORT = re.compile(rb"from (%b) import (\([^)]*|.*)|import (%b)" % (_PACKAGE, _PACKAGE))


def source_digest(files: Iterable[Path]) -> str:
    digest = 0
    for file in files:
        digest = zlib.crc32(file.read_bytes(), digest)
    return f"{digest:08x}"


def sources_behind(*modules: str) -> list[Path]:
    """These modules, all of ours that they import at any depth, and the data files beside them."""
    waiting, files = list(modules), dict[str, str | None]()
    while waiting:
        module = waiting.pop()
        if module in files:
            continue
        file = files[module] = _file_of(module)
        for parent, names, plain in _IMPORT.findall(Path(file).read_bytes()) if file else ():
            waiting.append((parent or plain).decode())
            if parent and os.path.isdir(_stem(parent.decode())):
                waiting += [f"{parent.decode()}.{n}" for n in re.findall(r"\w+", names.decode())]
    sources = set(filter(None, files.values()))
    for folder in set(map(os.path.dirname, sources)):
        with os.scandir(folder) as entries:
            sources.update(e.path for e in entries if e.is_file() and not e.name.endswith(".py"))
    return [Path(source) for source in sorted(sources)]


def _stem(module: str) -> str:
    return os.path.join(ROOT, *module.split("."))


def _file_of(module: str) -> str | None:
    stem = _stem(module)
    return next(filter(os.path.isfile, (f"{stem}.py", f"{stem}/__init__.py")), None)
