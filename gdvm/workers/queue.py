"""Whose turn it is, when more arms are asked for than the workers should hold."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import NamedTuple

from gdvm.workers.job import Job

TURN = 30.0  # Seconds for which someone keeps their seats while others wait.
_GROUP = 3  # The arms of a comparison play in step, so they are seated together.


class _Request(NamedTuple):
    until: float
    arms: list[Job]


@dataclass
class _Person:
    requests: dict[str, _Request] = field(default_factory=dict)
    seated_since: float | None = None

    def groups(self, failed: Container[str]) -> Iterator[list[Job]]:
        for request in self.requests.values():
            arms = [arm for arm in request.arms if arm.id not in failed]
            yield from (arms[start : start + _GROUP] for start in range(0, len(arms), _GROUP))


class Line:
    """People stand in the order in which they came, and keep their place if they change a setting.

    Everyone's first comparison comes before anyone's second. The nameless owner is the machine's
    own user, who never waits: in class, that is the run on the projector.
    """

    def __init__(self) -> None:
        self._people: dict[str, _Person] = {}

    def ask(self, owner: str, viewer: str, arms: Sequence[Job], until: float) -> bool:
        """Replace the viewer's request. False if that only renews it."""
        requests = self._people.setdefault(owner, _Person()).requests
        before = [arm.id for arm in requests[viewer].arms] if viewer in requests else []
        requests[viewer] = _Request(until, list(arms))
        return before != [arm.id for arm in arms]

    def forget(self, name: str) -> None:
        """Take an arm that has ended out of every request."""
        for person in self._people.values():
            for request in person.requests.values():
                request.arms[:] = [arm for arm in request.arms if arm.id != name]

    def requests_of(self, owner: str, now: float) -> dict[str, list[Job]]:
        requests = self._people[owner].requests if owner in self._people else {}
        return {
            viewer: list(arms) for viewer, (until, arms) in requests.items() if arms and until > now
        }

    def requests(self, now: float) -> dict[tuple[str, str], list[Job]]:
        return {
            (owner, viewer): arms
            for owner in self._order()
            for viewer, arms in self.requests_of(owner, now).items()
        }

    def call(
        self, now: float, seats: int, failed: Container[str] = ()
    ) -> tuple[dict[str, Job], dict[str, int]]:
        """All arms that are asked for, in order, and the places of those that have to wait."""
        for owner, person in list(self._people.items()):
            asked = self.requests_of(owner, now)
            person.requests = {viewer: person.requests[viewer] for viewer in asked}
            if not asked:
                del self._people[owner]
        if any(person.seated_since is None for person in self._with_work(failed)):
            for owner, person in list(self._people.items()):
                if person.seated_since is not None and now - person.seated_since > TURN:
                    person.seated_since = None
                    self._people[owner] = self._people.pop(owner)

        groups = {owner: list(self._people[owner].groups(failed)) for owner in self._order()}
        wanted: dict[str, Job] = {}
        places: dict[str, int] = {}
        place = 0
        for group in chain.from_iterable(zip_longest(*groups.values(), fillvalue=[])):
            new = {arm.id: arm for arm in group if arm.id not in wanted}
            if new and len(wanted) >= seats:
                place += 1
                places |= dict.fromkeys(new, place)
            wanted |= new

        for owner, person in self._people.items():
            if not groups[owner] or any(arm.id in places for arm in groups[owner][0]):
                person.seated_since = None
            elif person.seated_since is None:
                person.seated_since = now
        return wanted, places

    def _order(self) -> list[str]:
        return sorted(self._people, key=bool)

    def _with_work(self, failed: Container[str]) -> Iterator[_Person]:
        return (person for person in self._people.values() if any(person.groups(failed)))
