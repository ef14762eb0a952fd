"""Keeps text from users' files harmless in terminals, file names and spreadsheets."""

import csv
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Shows control characters as escapes, so that a name cannot drive the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def file_name(text: str) -> str:
    """One safe path component. Different texts keep different names."""
    safe = re.sub(r"[^\w.+ -]", "_", text).strip(". ")[:80]
    if safe == text and safe:
        return safe
    return f"{safe}-{zlib.crc32(text.encode(errors='replace')):08x}"


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    for row in chain([header], rows):
        writer.writerow(map(_cell, row))
        yield stream.getvalue()
        stream.seek(0)
        stream.truncate()


def _cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless it follows a quote."""
    if not isinstance(value, str):
        return value
    is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{printable(value)}" if is_formula else printable(value)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join([*names[:most], "..."] if len(names) > most else names)


def natural(text: str) -> list[str | int]:
    """A sort key under which val_9 comes before val_10."""
    return [int(part) if k % 2 else part for k, part in enumerate(re.split(r"([0-9]+)", text))]
