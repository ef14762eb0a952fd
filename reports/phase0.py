"""The answers to the benchmark's Phase 0 questions, as a record and as Markdown."""

import re
from typing import Literal

from msgspec import Struct

from reports.text import first_few, printable

Standing = Literal["measured here", "documented upstream", "not answerable by this tool"]


class Answer(Struct):
    question: str
    answer: str
    standing: Standing
    evidence: list[str]


class Contradiction(Struct):
    """What the benchmark assumes, and what this run found instead."""

    assumed: str
    found: str


class Phase0(Struct):
    schema_version: int
    houses: list[str]
    answers: list[Answer]
    contradictions: list[Contradiction]


def to_markdown(phase0: Phase0) -> str:
    houses = first_few(phase0.houses, 8)
    lines = ["# Phase 0", "", f"Houses ({len(phase0.houses)}): {_text(houses)}", ""]
    for number, answer in enumerate(phase0.answers, 1):
        lines += [
            f"## {number}. {answer.question}",
            "",
            f"**{_text(answer.answer)}** ({answer.standing})",
            "",
        ]
        lines += [*(f"- {_text(line)}" for line in answer.evidence), ""]
    lines += ["## Where these files contradict the benchmark's assumptions", ""]
    if not phase0.contradictions:
        return "\n".join([*lines, "Nowhere that this run could see.", ""])
    rows = [f"| {_text(each.assumed)} | {_text(each.found)} |" for each in phase0.contradictions]
    return "\n".join([*lines, "| Assumed | Found |", "|---|---|", *rows, ""])


def _text(text: str) -> str:
    escaped = re.sub(r"([\\`*\[\]|$])", r"\\\1", printable(text).replace("\n", " "))
    return escaped.replace("&", "&amp;").replace("<", "&lt;")
