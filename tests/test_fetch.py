"""Every test names its own storage, on disk or on loopback. None may use the default source."""

import gzip
import io
import json
import random
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

resources = pytest.importorskip("molmospaces_resources")

import zstandard  # noqa: E402

from audit.fetch.catalogue import VERSIONS, parse_request  # noqa: E402
from audit.fetch.fetching import Fetcher  # noqa: E402
from audit.fetch.transfer import Mirror  # noqa: E402
from audit.fetch.unpacking import check_archive  # noqa: E402
from audit.library.inventory import take_inventory  # noqa: E402
from audit.phase0 import answers  # noqa: E402
from audit.phase0.census import Census  # noqa: E402
from audit.phase0.contradictions import find_contradictions  # noqa: E402
from navmesh import AuditError  # noqa: E402
from reports.report import build_report  # noqa: E402

VAL = "scenes/procthor-10k-val"
MESH = b"v 0 0 0\nv .4 0 0\nv 0 .4 0\nv 0 0 .4\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
# It does not compress, and spans several zstd blocks, so a cut falls inside this last file.
TEXTURE = random.Random(0).randbytes(400_000)
CHAIR = "Common Objects/Chair_1"
ANNOTATIONS = "objects/objathor_metadata/objects_metadata.json.gz"


def house(name, *meshes):
    assets = "".join(f'<mesh name="m{k}" file="../../objects/{m}"/>' for k, m in enumerate(meshes))
    bodies = "".join(
        f'<body name="thing{k}" pos="{k} 1 0"><geom type="mesh" mesh="m{k}"/></body>'
        for k in range(len(meshes))
    )
    xml = f"""<mujoco><asset>{assets}</asset><worldbody><geom type="plane" size="3 3 1"/>
        {bodies}</worldbody></mujoco>"""
    return {f"{name}.xml": xml.encode(), f"{name}_assets/note.txt": b"a wall"}


def tar_zst(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return zstandard.compress(stream.getvalue())


def publish(root, folder, archives):
    place = root / folder / VERSIONS[folder]
    place.mkdir(parents=True, exist_ok=True)
    sizes, tries = {}, {}
    for stem, files in archives.items():
        name = f"{stem}.tar.zst"
        sizes[name] = (place / name).write_bytes(tar_zst(files)) / 1e6
        tries[name] = resources.CompactPathTrie.from_paths(files).to_dict()
    (place / "mjthor_resource_file_to_size_mb.json").write_text(json.dumps(sizes))
    (place / resources.COMBINED_TRIES_NAME).write_bytes(gzip.compress(json.dumps(tries).encode()))


@pytest.fixture
def storage(tmp_path, monkeypatch):
    monkeypatch.setattr("audit.fetch.listing.cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("HOUSE_AUDIT_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    root, chair = tmp_path / "storage", f"thor/{CHAIR}/m.obj"
    houses = {
        "val_1": house("val_1", chair, "objaverse/abc/m.obj"),
        "val_3": house("val_3", chair),
        "val_10": house("val_10", "thor/Gone/m.obj"),
    }
    publish(root, VAL, houses)
    thor = {
        "chair": {f"{CHAIR}/m.obj": MESH, f"{CHAIR}/texture.png": TEXTURE},
        "sofa": {"Sofa_1/m.obj": MESH},
        "table": {"asset_id_to_object_type.json": b"{}"},
    }
    publish(root, "objects/thor", thor)
    publish(root, "objects/objaverse", {uid: {f"{uid}/m.obj": MESH} for uid in ("abc", "def")})
    publish(
        root,
        "objects/objathor_metadata",
        {"all": {"objects_metadata.json.gz": gzip.compress(b"{}")}},
    )
    return root


@pytest.fixture
def tree(tmp_path):
    return tmp_path / "data" / "assets"


@pytest.fixture
def server(storage):
    """`faults` are what happens to the next requests for the chair."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.asked.append(self.path)
            file = storage / unquote(self.path[1:])
            if not file.is_file():
                return self.send_error(404)
            data = file.read_bytes()
            fault = httpd.faults.pop(0) if httpd.faults and "chair" in self.path else None
            if fault == "silent":
                return over.wait()
            self.send_response(200)
            if fault != "cut, with no length":
                self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[:-50_000] if fault else data)
            if fault == "stall":
                over.wait()
            while fault == "drip" and not over.wait(0.02):
                self.wfile.write(b"\0")

        def log_message(self, *_):
            pass

    over, httpd = threading.Event(), ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    httpd.faults, httpd.asked, httpd.url = [], [], f"http://127.0.0.1:{httpd.server_port}"
    httpd.handle_error = lambda *_: None  # A client that gives up breaks the pipe.
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    yield httpd
    over.set()
    httpd.shutdown()
    httpd.server_close()


def fetch(source, tree, *houses, timeout_s=30, whole_library=False, dry_run=False):
    requests = [parse_request(text, None) for text in houses]
    return Fetcher(Mirror(str(source), timeout_s), tree, print).fetch(
        requests, whole_library, dry_run
    )


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_missing_house_is_fetched_by_the_printed_command_and_then_scans(storage, cli, tmp_path):
    assert "audit fetch val_1" in cli("scan", "val_1", code=1).stderr
    elsewhere = {"HOUSE_AUDIT_CACHE": str(tmp_path / "cache")}
    done = cli("fetch", "val_1", "--source", storage, "--json", env=elsewhere)
    assert "MB to download" in done.stderr.splitlines()[0]
    assert json.loads(done.stdout)["houses"] == ["procthor-10k-val/val_1"]
    cli("scan", "val_1")
    manifest = json.loads(next(tmp_path.glob("audit-out/*/val_1/scene_manifest.json")).read_text())
    assert {item["body"] for item in manifest["objects"]} == {"thing0", "thing1"}
    lacking = cli("fetch", "val_10", "--source", storage, code=1, env=elsewhere)
    assert "objects/thor/Gone/m.obj" in lacking.stderr


def test_only_what_is_needed_is_fetched_and_only_once(server, tree):
    assert fetch(server.url, tree, "val_0..5").houses == [
        f"procthor-10k-val/val_{n}" for n in (1, 3)
    ]
    assert {name for name in files_in(tree) if name.startswith("objects")} == {
        f"objects/thor/{CHAIR}/m.obj",
        f"objects/thor/{CHAIR}/texture.png",
        "objects/thor/asset_id_to_object_type.json",
        "objects/objaverse/abc/m.obj",
        ANNOTATIONS,
    }
    server.asked.clear()
    assert fetch(server.url, tree, "val_1").archives == 0
    assert server.asked == []
    (tree / "objects/objaverse/abc/m.obj").unlink()
    assert fetch(server.url, tree, "val_1").archives == 1


def test_the_annotations_come_with_any_house_that_uses_objaverse(storage, tree):
    fetch(storage, tree, "val_3")
    assert not (tree / ANNOTATIONS).exists()
    fetch(storage, tree, "val_1")
    (tree / ANNOTATIONS).unlink()  # As in a tree that was fetched without them.
    assert fetch(storage, tree, "val_1").archives == 1
    assert (tree / ANNOTATIONS).exists()


def test_a_source_without_the_annotations_still_gives_the_house(storage, tree):
    shutil.rmtree(storage / "objects/objathor_metadata")
    assert fetch(storage, tree, "val_1").unavailable == [ANNOTATIONS]
    assert (tree / VAL / "val_1.xml").exists()


def test_a_split_with_the_whole_library(storage, tree):
    assert len(fetch(storage, tree, "procthor-10k-val", whole_library=True).houses) == 3
    assert (tree / "objects/thor/Sofa_1/m.obj").read_bytes() == MESH
    assert (tree / "objects/objathor_metadata/objects_metadata.json.gz").exists()


def test_a_part_of_the_library_is_not_reported_as_the_whole(storage, tree, cli, tmp_path):
    def desk(name, joint):
        xml = f'<mujoco><worldbody><body>{joint}<geom size="1"/></body></worldbody></mujoco>'
        return {f"Desk/{name}/{name}.xml": xml.encode()}

    used = desk("Desk_1", "") | {f"{CHAIR}/m.obj": MESH}
    publish(storage, "objects/thor", {"used": used, "other": desk("Desk_2", "<joint/>")})
    fetch(storage, tree, "val_3")
    shutil.copytree(tree, tmp_path / "copy")
    assert "only part" in cli("assets", tmp_path / "copy").stdout
    part = take_inventory(tree)
    assert part.partial and [each.articulation for each in part.types] == ["unknown"]
    assert find_contradictions(Census(), part, None) == []
    assert "part of the library" in answers.toggle(Census(), part).evidence[0]
    assert "the part that was fetched" in build_report(tmp_path / "audit-out").read_text()
    fetch(storage, tree, "val_3", whole_library=True)
    whole = take_inventory(tree)
    assert not whole.partial and [each.type for each in whole.mixed] == ["Desk"]


def test_a_dry_run_says_the_size_and_takes_no_archive(server, storage, tree):
    result = fetch(server.url, tree, "val_1", dry_run=True, whole_library=True)
    archives = [*storage.rglob("val_1.tar.zst"), *storage.glob("objects/*thor*/*/*.zst")]
    assert result.megabytes == pytest.approx(
        sum(a.stat().st_size for a in archives) / 1e6, abs=1e-3
    )
    assert not any(path.endswith(".zst") for path in server.asked)
    assert not tree.exists()


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("cut", "cut short"),
        ("cut, with no length", "cut short"),
        ("stall", "stalled"),
        ("silent", "stalled"),
        ("drip", "stalled"),
    ],
)
def test_a_failed_download_leaves_no_house_and_the_next_run_mends_it(server, tree, fault, said):
    fetch(server.url, tree, "val_3", dry_run=True)
    server.faults = [fault] * 3
    with pytest.raises(AuditError, match=said):
        fetch(server.url, tree, "val_3", timeout_s=0.3 if said == "stalled" else 30)
    assert not any("Chair" in name or "val_3" in name for name in files_in(tree))
    server.faults.clear()
    fetch(server.url, tree, "val_3")
    assert files_in(tree)[f"objects/thor/{CHAIR}/texture.png"] == TEXTURE
    assert (tree / VAL / "val_3.xml").exists()


def test_a_passing_fault_is_retried(server, tree):
    server.faults = ["cut", "cut"]
    fetch(server.url, tree, "val_3")
    assert files_in(tree)[f"objects/thor/{CHAIR}/texture.png"] == TEXTURE


def test_an_archive_cut_anywhere_is_refused(tmp_path):
    whole, file = tar_zst({"a": MESH, "b": TEXTURE}), tmp_path / "archive"
    short_tar = zstandard.compress(zstandard.decompress(whole)[:300_000])
    for data in (*(whole[:end] for end in (0, 3, 100, 131_200, -1000, -1)), short_tar, b"<html>"):
        file.write_bytes(data)
        with pytest.raises(AuditError, match="cut short"):
            check_archive(file)
    file.write_bytes(tar_zst({"../beside": MESH}))
    with pytest.raises(AuditError, match="within its folder"):
        check_archive(file)


def test_a_tree_that_the_user_made_is_not_touched(storage, tree):
    (tree / "objects/thor").mkdir(parents=True)
    (tree / "objects/thor/mine.xml").write_text("mine")
    with pytest.raises(AuditError, match="will not be touched"):
        fetch(storage, tree, "val_1")
    assert files_in(tree) == {"objects/thor/mine.xml": b"mine"}


def test_a_download_larger_than_the_disk_is_refused_first(storage, tree, monkeypatch):
    usage = shutil.disk_usage(storage)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(AuditError, match="MB free"):
        fetch(storage, tree, "val_1", whole_library=True)
    assert not tree.exists()


def test_a_damaged_copy_of_an_index_is_dropped(server, tree, tmp_path):
    fetch(server.url, tree, "val_1", dry_run=True)
    next((tmp_path / "cache").rglob("scenes/**/*.gz")).write_bytes(b"\x1f\x8b")
    with pytest.raises(AuditError, match="run it again"):
        fetch(server.url, tree, "val_1")
    assert fetch(server.url, tree, "val_1").archives == 5


@pytest.mark.parametrize(
    ("house", "said"),
    [
        ("val_2", "has no val_2 in procthor-10k-val"),
        ("kitchen", "Give a name"),
        ("procthor/val_1", "No data set 'procthor'"),
        ("FloorPlan1", "scenes/ithor.*404"),
    ],
)
def test_a_house_that_is_not_there_is_named(server, tree, house, said):
    with pytest.raises(AuditError, match=said):
        fetch(server.url, tree, house)
