"""Runs the manual's examples: each page's `python`, `sh`, `toml` and `csv` blocks."""

import re
import shlex
from pathlib import Path

import pytest

from audit.calibration.durations import read_durations
from audit.options import load_robot
from audit.tasks.spec import read_tasks

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def demo_commands(page):
    """Those that need a download, a window, or a long run are left to their own tests."""
    lines = [
        shlex.split(line, comments=True)
        for block in blocks(page, "sh")
        for line in block.splitlines()
    ]
    return [
        words[1:]
        for words in lines
        if words[:1] == ["audit"] and any("demo" in word for word in words)
        if words[1] not in ("view", "phase0", "calibrate")
    ]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") or demo_commands(p)], ids=lambda p: p.name
)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), names)
    for words in demo_commands(page):
        assert cli(*words).stdout


def test_the_example_files_are_read(tmp_path):
    file, read = tmp_path / "example.toml", 0
    for page in PAGES:
        for block in blocks(page, "toml") + blocks(page, "csv"):
            file.write_text(block)
            reader = (
                read_tasks
                if "[[task]]" in block
                else load_robot
                if "=" in block
                else read_durations
            )
            read += bool(reader(file))
    assert read >= 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
