"""Where the files that a scene names really are."""

import os
import re
from functools import lru_cache
from pathlib import Path

from audit.mjcf.file_cache import Signature, signature
from audit.mjcf.trees import source_folders

_IN_LIBRARY = re.compile(r"(?:^|/)objects/([^/]+)/(.*)")


class AssetPaths:
    """Also records every file that was looked for, found or not, in `seen`."""

    def __init__(self, trees: list[Path]) -> None:
        self.seen: dict[str, Signature | None] = {}
        self._trees = trees
        self._sources: dict[str, list[Path]] = {}

    def note(self, path: str) -> Signature | None:
        if path not in self.seen:
            self.seen[path] = signature(path)
        return self.seen[path]

    def find(self, file: str, bases: tuple[str, ...]) -> str:
        """The first place where it exists, or else where MuJoCo would expect it."""
        folder, slash, name = file.replace("\\", "/").rpartition("/")
        expected = ""
        for base in bases:
            path = _folder_in(base, folder + slash) + name
            if self.note(path):
                return path
            expected = expected or path
        if match := _IN_LIBRARY.search(file):  # In a versioned tree, it lies one folder deeper.
            if match[1] not in self._sources:
                self._sources[match[1]] = source_folders(self._trees, "objects", match[1])
            for source in self._sources[match[1]]:
                if self.note(path := f"{source}/{match[2]}"):
                    return path
        return expected


@lru_cache(4096)
def _folder_in(base: str, folder: str) -> str:
    """By the path's text, as MuJoCo does: following links would leave the tree."""
    return os.path.normpath(os.path.join(base, folder)) + "/"
