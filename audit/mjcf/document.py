"""An MJCF file as one tree of elements, with its includes spliced in."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from audit.mjcf.asset_paths import AssetPaths
from navmesh import AuditError
from reports.files.disk import read_bytes

# The largest released house is 2.1 MB.
MAX_XML_BYTES = 100_000_000


@dataclass
class Document:
    """`included_from` has the folder of each element with a file that came from an include."""

    path: str
    root: Element
    digest: bytes = b""
    has_user_data: bool = False
    included_from: dict[Element, str] = field(default_factory=dict)

    def setting(self, *names: str) -> str:
        """The last value that a compiler element gives to the first of `names` that is set."""
        compilers = self.root.findall("compiler")[::-1]
        return next((c.attrib[n] for n in names for c in compilers if n in c.attrib), "")

    def is_disabled(self, flag: str) -> bool:
        """Whether a flag of the options, or `constraint` for them all, turns a rule off."""
        flags = {k: v for each in self.root.iterfind("option/flag") for k, v in each.items()}
        return flags.get(flag) == "disable" or (
            flag != "filterparent" and flags.get("constraint") == "disable"
        )

    def files(self, folder_setting: str, paths: AssetPaths) -> "FileFinder":
        base = os.path.join(os.path.dirname(self.path), self.setting(folder_setting, "assetdir"))
        return FileFinder(self, paths, base, self.setting("strippath") == "true")


@dataclass
class FileFinder:
    document: Document
    paths: AssetPaths
    base: str
    strip: bool

    def __call__(self, element: Element, key: str = "file") -> str:
        file, included = element.attrib[key], self.document.included_from.get(element)
        bases = (self.base, included) if included else (self.base,)
        return self.paths.find(os.path.basename(file) if self.strip else file, bases)


def read_document(path: str, paths: AssetPaths) -> Document:
    document = Document(path, Element("mujoco"))
    document.root = _parse(path, document, paths, (path,))
    if document.root.tag != "mujoco":
        raise AuditError(f"{path} is not an MJCF file: its root element is <{document.root.tag}>.")
    return document


def _parse(path: str, document: Document, paths: AssetPaths, chain: tuple[str, ...]) -> Element:
    status = paths.note(path)
    if status and status[0] > MAX_XML_BYTES:
        raise AuditError(
            f"{path} is {status[0] / 1e6:.0f} MB, past the limit of {MAX_XML_BYTES / 1e6:.0f} MB."
        )
    data = read_bytes(Path(path))
    document.digest = hashlib.sha256(document.digest + data).digest()
    document.has_user_data |= b"user" in data
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise AuditError(
            f"{path} is not well-formed XML, and may be cut short: {error}."
        ) from error
    if root.find(".//include") is None:
        return root
    for parent in root.findall(".//include/.."):
        children = []
        for child in parent:
            if child.tag != "include":
                children.append(child)
                continue
            bases = (os.path.dirname(document.path), os.path.dirname(path))
            file = paths.find(child.get("file", ""), bases)
            if file in chain:
                raise AuditError(f"{file} includes itself.")
            included = _parse(file, document, paths, (*chain, file))
            for element in included.iterfind(".//*[@file]"):
                document.included_from.setdefault(element, os.path.dirname(file))
            children += included
        parent[:] = children
    return root
