"""The `open` poses found so far, which decide how far each part stands open for all the rest."""

from collections.abc import Callable

from navmesh.packed import Floats
from navmesh.se2_search import SE2
from standing_poses.finder import Answer, Finder
from standing_poses.openings import Chain
from standing_poses.questions import Question
from standing_poses.results import Reason, Refusal, Solution
from standing_poses.travel import Travel
from standing_poses.world import Opened


class Pulls:
    """`found` has each part's `open` pose."""

    def __init__(self, finder: Finder, travels: list[Travel | None]) -> None:
        self._finder, self._travels = finder, travels
        self.found: dict[int, Solution] = {}

    def widened(
        self,
        answer: Answer,
        part: int,
        widest: int,
        pull_to: Callable[[Opened], Question | Reason],
        known: Floats,
    ) -> Answer:
        """Stop by stop, and on fine spots too if the door has a drawer to let out."""
        is_a_front = any(travel and part in travel.fronts for travel in self._travels)
        opened, fine = answer.question.opened, None
        for stop in range(opened[part] + 1, widest + 1):
            question = pull_to({**opened, part: stop})
            if isinstance(question, Reason):
                break
            wider = self._finder.ask(question, known)
            if wider is None and is_a_front:
                fine = fine or self._finder.fine_spots([question])
                wider = self._finder.ask(question, spots=fine)
            if wider is None:
                break
            answer = wider
        return answer

    def as_pulled(self, chain: Chain) -> Opened:
        """Each part exactly where its `open` pose leaves it."""
        return {part: self.found[part].opened[part] for part in chain}

    def last_stance(self, chain: Chain) -> SE2 | None:
        pull = self.found[chain[-1]] if chain else None
        return pull.stances[0].se2 if pull and not pull.island else None

    def clash(self, chain: Chain) -> Refusal | None:
        """Each of two leaves has its `open` pose with the other shut, and may need it to be."""
        for count, part in enumerate(chain[1:], 1):
            pull, opened = self.found[part], self.as_pulled(chain[: count + 1])
            if opened == pull.opened or pull.island:
                continue
            if not self._finder.has_way(
                pull.stances[0].se2, opened, self.last_stance(chain[:count])
            ):
                return Reason.NO_SWING, (self._finder.world.parts[chain[0]].owner,)
        return None
