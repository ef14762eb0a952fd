"""The states that THOR documents for each type, against what a library's files can express."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from audit.library.facts import Facts, JointFacts
from audit.words.state_names import DOCUMENTED, state_assets, states_named
from audit.words.vocabulary import CONTROLS, names_a_control
from reports.files.text import natural
from reports.records.inventory import OBJAVERSE_PREFIX, Asset, Carrier, Toggle, TypeState


class StateTable:
    """Is shown each asset in turn, and keeps only the tallies."""

    def __init__(self) -> None:
        self.toggles: list[Toggle] = []
        self._assets = defaultdict[tuple[str, str, Carrier], int](int)
        self._evidence: dict[tuple[str, str, Carrier], str] = {}

    def add(self, asset: Asset, facts: Facts, metadata: Iterable[tuple[str, str]]) -> None:
        carried = {(state, carrier): evidence for state, carrier, evidence in facts.states}
        carried |= {(state, "metadata"): evidence for state, evidence in metadata}
        for joint in facts.joints or ():
            for state, evidence in self._of_joint(asset, joint):
                carried.setdefault((state, "joint"), evidence)
        for (state, carrier), evidence in carried.items():
            self._assets[asset.type, state, carrier] += 1
            self._evidence.setdefault((asset.type, state, carrier), f"{asset.id}: {evidence}")

    def _of_joint(self, asset: Asset, joint: JointFacts) -> Iterator[tuple[str, str]]:
        if joint.off == joint.on:
            return
        name = f"{joint.name} {joint.body}".replace(asset.id, " ")
        named = states_named(name)
        # A knob that rides on a door or a drawer is its handle.
        is_control = not joint.nested and names_a_control(name)
        if asset.type in CONTROLS or is_control or "toggled" in named:
            off, on, threshold = (
                round(q, 4) for q in (joint.off, joint.on, (joint.off + joint.on) / 2)
            )
            self.toggles.append(
                Toggle(asset.type, asset.id, joint.name, joint.kind, off, on, threshold)
            )
            yield "toggled", f"{joint.name} as a stand-in, on past {threshold:g}"
        else:
            yield from ((state, f"{joint.kind} {joint.name}") for state in named or ["open"])

    def rows(self, assets: list[Asset]) -> list[TypeState]:
        found = {key: (number, self._evidence[key]) for key, number in self._assets.items()}
        by_type = defaultdict[str, list[Asset]](list)
        for asset in assets:
            by_type[asset.type].append(asset)
        for key, ids in _separate_assets(assets).items():
            found[*key, "separate asset"] = len(ids), ids[0]
        carried = {key[:2] for key in found}
        for kind, members in by_type.items():
            for state in DOCUMENTED:
                if _is_documented(kind, state) and (kind, state) not in carried:
                    read = sum(asset.joints is not None for asset in members)
                    evidence = f"none in the {read} of its {len(members)} assets that could be read"
                    evidence = f"none of {read} has it" if read == len(members) else evidence
                    found[kind, state, "nothing"] = 0, evidence
        return [
            TypeState(
                kind, state, _is_documented(kind, state), carrier, *found[kind, state, carrier]
            )
            for kind, state, carrier in sorted(found)
        ]


def _is_documented(kind: str, state: str) -> bool:
    return kind.removeprefix(OBJAVERSE_PREFIX) in DOCUMENTED.get(state, ())


def _separate_assets(assets: list[Asset]) -> dict[tuple[str, str], list[str]]:
    """By (type, state), every asset that shows that type in that state."""
    ids = defaultdict[tuple[str, str], list[str]](list)
    for asset in assets:
        for key in state_assets({asset.id: asset.type}):
            ids[key].append(asset.id)
    return {key: sorted(found, key=natural) for key, found in ids.items()}
