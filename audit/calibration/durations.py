"""How long each verb takes: assumed, or from the lab's own measurements."""

import csv
import io
import random
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import get_args

from audit.options import unknown_name
from navmesh import AuditError
from reports.files.disk import read_text
from reports.records.calibration import Verb, VerbTime

VERBS: tuple[str, ...] = get_args(Verb)
# A pick's time limit (300 steps at 15.15 Hz), and what the benchmark's own timelines imply.
TIME_LIMIT_S, TIMELINE_S = 19.8, 14.5
_LONGEST_S = 600
_SECONDS_HEADER = re.compile(
    r"((mean|avg|average) )?(seconds|secs?|s|(duration|time)( (in )?(s|secs?|seconds))?)"
)


@dataclass(frozen=True)
class VerbTimes:
    """`measured` has the lab's samples by verb. Other manipulation takes `assumed_s`."""

    measured: dict[str, list[float]]
    assumed_s: float

    @property
    def label(self) -> str:
        assumed = [verb for verb in VERBS if verb not in self.measured and verb != "MOVE_TO"]
        parts = [f"{', '.join(self.measured)} measured by the user"] if self.measured else []
        if assumed:
            verbs = ", ".join(assumed) if self.measured else "manipulation"
            limit = ", really a time limit" if self.assumed_s == TIME_LIMIT_S else ""
            parts.append(f"{verbs} assumed at {self.assumed_s} s{limit}")
        if "MOVE_TO" not in self.measured:
            parts.append("MOVE_TO simulated")
        return "; ".join(parts)

    def records(self) -> dict[str, VerbTime]:
        times = {verb: VerbTime(self.assumed_s, "assumed") for verb in VERBS} | {
            "MOVE_TO": VerbTime(None, "simulated")
        }
        return times | {
            verb: VerbTime(round(fmean(s), 2), "measured by the user")
            for verb, s in self.measured.items()
        }

    def step_seconds(self, verb: str, driving_s: float, rng: random.Random) -> tuple[float, float]:
        """Its driving and the rest. A measured time is a random one of the lab's samples."""
        if verb == "MOVE_TO":
            return rng.choice(self.measured.get(verb, [driving_s])), 0.0
        return driving_s, rng.choice(self.measured.get(verb, [self.assumed_s]))


def read_durations(path: Path) -> dict[str, list[float]]:
    """A CSV with a `verb` and a `seconds` column. A verb may have many rows."""
    text = read_text(path)
    for delimiter in ",;\t":
        rows = [
            [cell.strip() for cell in row]
            for row in csv.reader(
                io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
            )
        ]
        if found := _columns(rows):
            break
    else:
        raise AuditError(
            f"{path} needs a header with the columns `verb` and `seconds`, and rows such as"
            " `PICK,12.5`."
        )
    first, verb_at, seconds_at = found
    width, times = len(rows[max(first - 1, 0)]), dict[str, list[float]]()
    for line, row in enumerate(rows[first:], first + 1):
        if not any(row) or row[0].startswith("#"):
            continue
        if len(row) <= max(verb_at, seconds_at) or any(row[width:]):
            raise AuditError(
                f"{path}, line {line}: '{delimiter.join(row)}' does not have the header's {width}"
                " columns."
            )
        if (verb := _verb(row[verb_at])) not in VERBS:
            raise unknown_name("verb", row[verb_at], VERBS, f"{path}, line {line}")
        number = re.fullmatch(
            r"\+?([0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?)\s*(s|secs?|seconds)?", row[seconds_at]
        )
        seconds = float(number[1].replace(",", ".")) if number else 0.0
        if not 0 < seconds <= _LONGEST_S:
            raise AuditError(
                f"{path}, line {line}: '{row[seconds_at]}' is not a time in seconds from 0 to"
                f" {_LONGEST_S}."
            )
        times.setdefault(verb, []).append(seconds)
    if not times:
        raise AuditError(f"{path} has a header and no times.")
    return {verb: sorted(times[verb]) for verb in VERBS if verb in times}


def _verb(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.upper())


def _columns(rows: list[list[str]]) -> tuple[int, int, int] | None:
    """The first row of data, and the columns of verb and seconds. Two columns need no header."""
    for number, row in enumerate(rows):
        names = [" ".join(re.findall("[a-z]+", cell.lower())) for cell in row]
        seconds = [k for k, name in enumerate(names) if _SECONDS_HEADER.fullmatch(name)]
        if "verb" in names and len(seconds) == 1:
            return number + 1, names.index("verb"), seconds[0]
        if len(row) == 2 and _verb(row[0]) in VERBS:
            return (
                None
                if any(len(above) > 1 and any(above) for above in rows[:number])
                else (number, 0, 1)
            )
    return None
