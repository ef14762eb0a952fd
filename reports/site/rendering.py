"""Fills the pages' templates. Every value is escaped."""

from functools import cache
from pathlib import Path
from urllib.parse import quote

import jinja2

from reports.files.disk import read_bytes, write_whole
from reports.files.text import count, printable

_HERE = Path(__file__).parent


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def copy_static_files(report: Path) -> None:
    for file in sorted((_HERE / "static").iterdir()):
        write_if_changed(report / "static" / file.name, read_bytes(file))


def write_if_changed(file: Path, data: bytes) -> None:
    if not file.is_file() or read_bytes(file) != data:
        write_whole(file, data)


def _shown(value: object) -> object:
    """Markup has been made safe already."""
    return printable(value) if type(value) is str else "" if value is None else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": count, "url": lambda text: quote(text, errors="replace")}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
