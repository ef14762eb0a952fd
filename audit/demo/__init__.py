"""A house and a library of our own, which need no download."""

from functools import cache
from pathlib import Path

from audit.demo.home import build_home, spare_assets
from audit.demo.house_text import HouseText
from audit.scene.locate import HouseFiles
from audit.version import VERSION
from navmesh.compiled import cache_folder


def demo_tree() -> Path:
    return demo_house().xml.parents[2]


def demo_house() -> HouseFiles:
    tree = (cache_folder() / f"demo-{VERSION}").absolute()
    return HouseFiles("demo", "demo", _demo_text().write(tree))


@cache
def _demo_text() -> HouseText:
    return build_home().as_text(spare_assets())
