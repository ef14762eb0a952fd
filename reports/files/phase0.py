"""The Phase 0 answers as Markdown."""

import re

from reports.files.text import first_few, printable
from reports.records.phase0 import Phase0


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
