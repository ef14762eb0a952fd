"""The pages, opened as files in headless Chromium."""

import shutil
import time

import msgspec
import pytest
from msgspec.structs import replace

from reports.files.disk import to_json, write_whole
from reports.files.names import MANIFEST, PHASE0
from reports.plots.houses import house_charts
from reports.records.digest import digest_of
from reports.records.phase0 import Answer, Contradiction, Phase0
from reports.records.verdicts import Finding
from reports.report import build_report
from reports.site.index import Contents, Row, index_page
from reports.site.rendering import copy_static_files

playwright = pytest.importorskip("playwright.sync_api")

NASTY = "<script>alert(1)</script><img src=x> =1+1 $x^$ \"'&"
FRIDGE = "Kitchen/Fridge_01"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    with playwright.sync_playwright() as driver:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in quiet)]
        yield driver.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def page(browser):
    """Fails its test on a script's error, a dialog, or a request that fails or leaves the disk."""
    context = browser.new_context(viewport={"width": 1400, "height": 900}, offline=True)
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    page, trouble = context.new_page(), []
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
    page.on("request", lambda sent: sent.url.startswith("file:") or trouble.append(sent))
    yield page
    context.close()
    assert trouble == []


@pytest.fixture(scope="module")
def index(demo, tmp_path_factory):
    """The demo, with a hostile name for itself, its sofa, a finding and the answers."""
    out = tmp_path_factory.mktemp("pages")
    text = to_json(demo.manifest).replace(b"Sofa_01", msgspec.json.encode(NASTY)[1:-1])
    manifest = msgspec.json.decode(text, type=type(demo.manifest))
    manifest.house.name = NASTY
    manifest.findings.append(Finding("joint-blocked", "warning", f"{FRIDGE}/joint_00", NASTY, ""))
    write_whole(out / "set" / "a #1 100%" / MANIFEST, to_json(manifest))
    answer = Answer("Can it?", NASTY, "measured here", ["Because."])
    write_whole(out / PHASE0, to_json(Phase0(1, [NASTY], [answer], [Contradiction("Yes", NASTY)])))
    return build_report(out)


@pytest.fixture
def house_page(page, index):
    page.goto(index.as_uri())
    page.click("#house-table a")
    page.wait_for_selector("#trip .muted")
    return page


def test_the_index_opens_on_the_answers(page, index):
    page.goto(index.as_uri())
    assert page.locator("section").first.get_attribute("id") == "answers"
    assert page.inner_text("article p") == NASTY
    assert NASTY in page.inner_text("#contradictions")


def test_hovering_shows_the_address_joints_and_findings(house_page):
    house_page.hover(f'[data-thing="{FRIDGE}"]', force=True)
    tip = house_page.inner_text("#tip")
    assert all(words in tip for words in (FRIDGE, "joint_00", "hinge", f"joint-blocked: {NASTY}"))
    house_page.hover("h1")
    assert house_page.is_hidden("#tip")


def test_clicking_two_poses_shows_the_cost_and_the_path(house_page, demo):
    for room in ("Laundry", "Bedroom"):
        row = demo.manifest.poses.index(demo.pose(room))
        house_page.click(f'[data-poses~="{row}"]', force=True)
    assert house_page.inner_text("#trip .cost") == f"{demo.cost('Laundry', 'Bedroom'):.2f} m"
    drawn = house_page.evaluate("document.getElementById('route').getTotalLength()")
    assert drawn == pytest.approx(demo.cost("Laundry", "Bedroom"), abs=0.01)


def test_a_path_between_addresses_costs_what_the_api_says(house_page, demo):
    for address in (FRIDGE, "Bedroom/Dresser_01"):
        house_page.fill("#search", address)
        house_page.keyboard.press("Enter")
        house_page.locator("#details .go").first.click()
    assert house_page.inner_text("#trip .cost") == f"{demo.cost(FRIDGE, address):.2f} m"


def test_an_address_is_found_and_copied_as_text(house_page):
    assert house_page.inner_text("h1") == f"demo/{NASTY}"
    house_page.fill("#search", "living <SCRIPT>")
    house_page.locator("#matches .address").first.click()
    assert house_page.get_attribute(".kept", "data-thing") == f"LivingRoom/{NASTY}"
    house_page.locator("#matches .copy").first.click()
    house_page.wait_for_selector("text=Copied")
    assert house_page.evaluate("navigator.clipboard.readText()") == f"LivingRoom/{NASTY}"


def test_the_plan_zooms_and_a_drag_is_no_click(house_page):
    fridge = house_page.locator(f'[data-thing="{FRIDGE}"]')
    before = fridge.bounding_box()
    fridge.hover(force=True)
    house_page.mouse.down()
    house_page.mouse.move(before["x"] + 200, before["y"] + 200, steps=3)
    house_page.mouse.up()
    assert fridge.bounding_box()["x"] > before["x"] + 100
    assert house_page.locator(".kept").count() == 0
    house_page.click("#zoom-in")
    assert fridge.bounding_box()["width"] > 1.3 * before["width"]


def test_a_thousand_houses_open_quickly_and_can_be_sorted_and_filtered(page, demo, tmp_path):
    one, rows = digest_of(demo.manifest, "", []), [Row("set/broken", None, "failed", NASTY)]
    for k in range(999):
        summary = replace(one.summary, joints=k * 7 % 999, errors=int(k == 5))
        tasks = {"fetch-keys": {0: "as-is", 1: "add-objects"}.get(k % 100, "no")}
        rows.append(Row(f"set/val_{k}", replace(one, summary=summary, tasks=tasks)))
    contents = Contents(rows, charts={"houses": []})
    tasks_chart = next(house_charts(contents.houses)).draw()
    assert tasks_chart.get_suptitle() == "Tasks in 999 houses"
    write_whole(tmp_path / "index.html", index_page(contents))
    copy_static_files(tmp_path)
    started = time.perf_counter()
    page.goto((tmp_path / "index.html").as_uri())
    assert page.inner_text("#shown") == "1000 of 1000; the first 100 are listed"
    assert time.perf_counter() - started < 5  # A second is usual; a busy machine gets more.

    page.click("th:has-text('Joints')")
    assert page.inner_text("#house-table tbody tr:first-child td:nth-child(7)") == "998"
    page.click("#show-all")
    assert page.locator("#house-table tbody tr:visible").count() == 1000
    assert NASTY in page.inner_text("#house-table tbody tr:last-child")
    page.select_option("#task", label="Hosts fetch-keys")
    assert page.inner_text("#shown") == "20 of 1000"
    page.check("#as-is")
    page.fill("#filter", "VAL_3")
    assert page.locator("#house-table tbody tr:visible a").all_inner_texts() == ["set/val_300"]
    page.reload()
    page.check("#troubled")
    assert page.inner_text("#shown") == "2 of 1000"
