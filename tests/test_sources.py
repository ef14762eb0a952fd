"""Which of our own files a result depends on, and the compiled kernels' cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from audit.batch.stamps import scan_sources

ROOT = Path(__file__).parents[1]


def python(program, *words, **settings):
    command = [sys.executable, "-c", program, *words]
    return subprocess.run(command, capture_output=True, check=True, text=True, **settings).stdout


def test_every_module_that_a_scan_runs_is_among_its_sources(demo):
    program = """
import sys
from pathlib import Path
from audit.options import ScanOptions
from audit.scene.house_files import from_path
from audit.scanning import scan_house
scan_house(from_path(Path(sys.argv[1])), ScanOptions(doors="closed"), [])
for name, module in sys.modules.items():
    if name.split(".")[0] in ("audit", "reports", "standing_poses", "navmesh"):
        print(module.__file__)
"""
    loaded = set(map(Path, python(program, str(demo.files.xml), cwd=ROOT).splitlines()))
    assert len(loaded) > 80
    assert {file.name for file in loaded - {*scan_sources()}} <= {"__init__.py"}


def test_only_an_edit_that_a_scan_depends_on_invalidates_manifests(tmp_path):
    for package in ("audit", "reports", "standing_poses", "navmesh"):
        shutil.copytree(ROOT / package, tmp_path / package)

    def digest_after_editing(*files):
        for file in files:
            (tmp_path / file).write_text((tmp_path / file).read_text() + "\n# An edit.\n")
        program = "from audit.batch.stamps import tool_digest; print(tool_digest())"
        return python(program, cwd=tmp_path)

    digests = [digest_after_editing()]
    assert digests[0] == digest_after_editing(
        "audit/cli/scan.py",
        "audit/calibration/run.py",
        "audit/fetch/fetching.py",
        "audit/workers/pool.py",
        "reports/plots/plan.py",
        "reports/records/calibration.py",
    )
    for file in ("audit/tasks/builtin.toml", "audit/scene/floor.py", "navmesh/tolerances.py"):
        digests.append(digest_after_editing(file))
    assert len(set(digests)) == 4


def test_a_kernel_is_compiled_once_and_then_loaded(tmp_path):
    """The cache hides errors, so a change in numba's private API would only show as slowness."""
    (tmp_path / "loop.py").write_text(
        "from navmesh.compiled import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"
    )
    program = """
from loop import double
print(double(2), sum(double.stats.cache_misses.values()), sum(double.stats.cache_hits.values()))
"""
    settings = {"cwd": tmp_path, "env": os.environ | {"HOUSE_AUDIT_CACHE": str(tmp_path / "cache")}}
    assert [python(program, **settings).split() for _ in range(2)] == [
        ["4", "1", "0"],
        ["4", "0", "1"],
    ]
    assert list((tmp_path / "cache/kernels").rglob("*.nbc"))
