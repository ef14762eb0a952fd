"""The answers to the benchmark's Phase 0 questions, as a record and as Markdown."""

from typing import Literal

from msgspec import Struct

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
