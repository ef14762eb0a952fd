"""A built house and its library, as the text of their files."""

from pathlib import Path
from typing import NamedTuple

from reports.files.disk import write_whole


class HouseText(NamedTuple):
    """`xml` and the keys of `files` are paths within an asset tree."""

    xml: str
    files: dict[str, str]

    def write(self, tree: Path) -> Path:
        """Writes whatever is missing or wrong. Returns the house's XML."""
        for name, text in self.files.items():
            path = tree / name
            if not path.is_file() or path.read_bytes() != text.encode():
                write_whole(path, text)
        return tree / self.xml
