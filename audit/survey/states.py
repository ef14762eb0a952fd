"""Which states a house's files can express, object by object."""

from collections.abc import Iterator
from typing import Any

from audit.scene.reader import Item, Scene
from audit.words.state_names import DOCUMENTED, states_in_fields, states_named
from reports.records.objects import Joint, State


class StateFinder:
    """Looks in joints, `<custom>`, `user` values, the metadata, the house JSON and the library."""

    def __init__(self, scene: Scene) -> None:
        self._planned = (
            {item.get("id"): item for item in scene.plan.every_object()} if scene.plan else {}
        )
        self._assets = scene.library.state_assets
        roots = [document.root for document in scene.bodies.documents]
        self._custom = [element for root in roots for element in root.iterfind("custom/*")]
        self._users = {
            element.get("name", ""): element
            for document in scene.bodies.documents
            if document.has_user_data
            for element in document.root.iterfind("worldbody//body")
            if element.get("user") or element.find("*[@user]") is not None
        }
        self._bodies = [body for item in scene.items for body in item.root.bodies]

    def of(self, item: Item, joints: list[Joint]) -> list[State]:
        found: dict[str, State] = {}
        for state, carrier, evidence in self._carried(item, joints):
            documented = item.type in DOCUMENTED.get(state, ())
            found.setdefault(state, State(state, documented, carrier, evidence))
        for state, types in DOCUMENTED.items():
            if item.type in types and state not in found:
                asset = self._assets.get((item.type, state))
                found[state] = (
                    State(state, True, "separate asset", asset)
                    if asset
                    else State(state, True, "nothing", "")
                )
        return sorted(found.values(), key=lambda state: state.state)

    def _carried(self, item: Item, joints: list[Joint]) -> Iterator[tuple[str, Any, str]]:
        """The carriers that a simulation can change come first."""
        if opening := [joint.id for joint in joints if joint.role in ("door", "drawer", "lid")]:
            yield (
                "open",
                "joint",
                ", ".join(opening) if len(opening) < 3 else f"{len(opening)} joints",
            )
        for lever in (joint for joint in joints if joint.role == "lever"):
            halfway = (lever.closed + lever.open) / 2
            yield "toggled", "joint", f"{lever.id} as a stand-in: on past {halfway:.3g}"
        for element in self._custom:
            name, data = element.get("name", ""), element.get("data", "")
            members = [child.get("objname") for child in element]
            for body in item.root.bodies:
                if body in members or self._is_about(f"{name} {data}", body):
                    for state in states_named(f"{name} {data}".replace(body, " ")):
                        yield state, "custom data", f'<{element.tag} name="{name}">'
        for body in item.root.bodies if self._users else ():
            if body in self._users:
                yield "unlabelled", "user data", f"user attribute in body {body}"
        if item.entry:
            yield from (
                (state, "metadata", text) for state, text in states_in_fields(item.entry.fields)
            )
            planned = self._planned.get(item.entry.object_id, {})
            for state, text in states_in_fields(planned):
                if state != "open" or planned.get("openable", True):
                    yield state, "house JSON", text

    def _is_about(self, text: str, body: str) -> bool:
        """`mug_10_dirty` is not about `mug_1`."""
        return body in text and not any(
            body in other != body and other in text for other in self._bodies
        )
