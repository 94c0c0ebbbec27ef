"""The order of a session's beliefs."""

import forge_beliefs as forge
from forge_beliefs import v1
from forge_beliefs.judge.prompt import Place


class Outline:
    """Holds ids alone, so that a long session is read once, and afterwards only what is added to it."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.actions: list[str] = []
        self.places: dict[str, Place] = {}
        self._revision = 0

    def extend(self, session: forge.Session, revision: int) -> None:
        """Takes in the beliefs up to `revision`."""
        if revision < self._revision:  # The session was restored from a backup.
            self.ids, self.actions, self.places, self._revision = [], [], {}, 0
        for event in session.history(from_revision=self._revision):
            if event.revision > revision:
                break
            if event.kind == v1.EVENT_KIND_BELIEF_ADDED and (added := event.belief_ids[0]) not in self.places:
                self.places[added] = Place(len(self.ids), len(self.actions))
                self.ids.append(added)
                if event.belief_kind == v1.BELIEF_KIND_ACTION:
                    self.actions.append(added)
        self._revision = revision
