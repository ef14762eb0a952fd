import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import audit


@pytest.fixture(autouse=True)
def no_installed_trees(monkeypatch, tmp_path_factory):
    """A developer's own MolmoSpaces install must not change what a test finds."""
    nowhere = tmp_path_factory.getbasetemp() / "no-tree"
    monkeypatch.setenv("MLSPACES_ASSETS_DIR", str(nowhere))
    monkeypatch.setenv("HOUSE_AUDIT_DATA", str(nowhere))


@pytest.fixture(scope="session")
def demo_out(tmp_path_factory):
    """An output folder with the demo scanned into it. Copy it before changing it."""
    out = tmp_path_factory.mktemp("demo-out")
    audit.scan("demo", out=out)
    return out


@pytest.fixture(scope="session")
def demo(demo_out):
    return audit.scan("demo", out=demo_out)


@pytest.fixture(scope="session")
def data():
    """The folder with the stand-in houses (`assets/`, `real/`), for tests marked `houses`."""
    return Path(os.environ["HOUSE_AUDIT_TEST_DATA"])


@pytest.fixture(scope="session")
def expected():
    return json.loads(Path(os.environ["HOUSE_AUDIT_TEST_EXPECTED"]).read_text())["houses"]


@pytest.fixture
def cli(tmp_path):
    """Runs `audit` as a user would, in an empty folder, and checks its exit code."""

    def run(*words, code=0, env=None):
        command = [sys.executable, "-m", "audit", *map(str, words)]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | (env or {})
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run
