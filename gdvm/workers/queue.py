"""The queue of jobs waiting for a worker: by priority, and in turns among people."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import chain, zip_longest
from typing import NamedTuple

from gdvm.workers.job import Job

TURN = 30.0  # Seconds for which someone keeps their seats while others wait.
_GROUP = 3  # The arms of a comparison play in step, so a request's jobs are seated in threes.


class Priority(IntEnum):
    """A job runs only while the whole pool has no more urgent one, and stops for one at once."""

    NORMAL = 0
    BACKGROUND = 1
    """Someone has asked for it, but does not watch it."""
    IDLE = 2
    """Nobody has asked for it yet."""


class _Request(NamedTuple):
    until: float
    jobs: list[Job]
    priority: Priority


@dataclass
class _Person:
    requests: dict[str, _Request] = field(default_factory=dict)
    seated_since: float | None = None

    def groups(self, priority: Priority, failed: Container[str]) -> Iterator[list[Job]]:
        size = _GROUP if priority == Priority.NORMAL else 1
        for request in self.requests.values():
            if request.priority == priority:
                jobs = [job for job in request.jobs if job.id not in failed]
                yield from (jobs[start : start + size] for start in range(0, len(jobs), size))


class JobQueue:
    """People stand in the order in which they came, and keep their place if they change a request.

    Everyone's first group of jobs comes before anyone's second. The nameless owner is the
    machine's own user, who never waits: in class, that is the run on the projector.
    """

    def __init__(self) -> None:
        self._people: dict[str, _Person] = {}

    def ask(
        self,
        owner: str,
        viewer: str,
        jobs: Sequence[Job],
        until: float,
        priority: Priority = Priority.NORMAL,
    ) -> bool:
        """Replace the viewer's request. False if that only renews it."""
        person = self._people.setdefault(owner, _Person())
        if jobs and priority == Priority.NORMAL and not any(person.groups(priority, ())):
            # Work in the background holds no place in the queue.
            self._people[owner], person.seated_since = self._people.pop(owner), None
        requests = person.requests
        before = requests.get(viewer, _Request(until, [], priority))
        requests[viewer] = _Request(until, list(jobs), priority)
        return before.priority != priority or [j.id for j in before.jobs] != [j.id for j in jobs]

    def forget(self, name: str) -> None:
        """Take a job that has ended out of every request."""
        for person in self._people.values():
            for request in person.requests.values():
                request.jobs[:] = [job for job in request.jobs if job.id != name]

    def requests_of(self, owner: str, now: float) -> dict[str, list[Job]]:
        """The normal jobs, which are those that each of the owner's viewers is waiting for."""
        requests = self._people[owner].requests if owner in self._people else {}
        return {
            viewer: list(jobs)
            for viewer, (until, jobs, priority) in requests.items()
            if jobs and until > now and priority == Priority.NORMAL
        }

    def requests(self, now: float) -> dict[tuple[str, str], list[Job]]:
        return {
            (owner, viewer): jobs
            for owner in self._order()
            for viewer, jobs in self.requests_of(owner, now).items()
        }

    def priorities(self, now: float, failed: Container[str]) -> set[Priority]:
        """Those that have a job to run."""
        return {
            priority
            for person in self._people.values()
            for until, jobs, priority in person.requests.values()
            if until > now and any(job.id not in failed for job in jobs)
        }

    def call(
        self,
        now: float,
        seats: int,
        failed: Container[str] = (),
        priority: Priority = Priority.NORMAL,
    ) -> tuple[dict[str, Job], dict[str, int]]:
        """All jobs of this priority, in order, and the places of those that have to wait."""
        for owner, person in list(self._people.items()):
            person.requests = {k: r for k, r in person.requests.items() if r.jobs and r.until > now}
            if not person.requests:
                del self._people[owner]
        with_work = (each for each in self._people.values() if any(each.groups(priority, failed)))
        if any(person.seated_since is None for person in with_work):
            for owner, person in list(self._people.items()):
                if person.seated_since is not None and now - person.seated_since > TURN:
                    person.seated_since = None
                    self._people[owner] = self._people.pop(owner)

        groups = {who: list(self._people[who].groups(priority, failed)) for who in self._order()}
        wanted: dict[str, Job] = {}
        places: dict[str, int] = {}
        place = 0
        for group in chain.from_iterable(zip_longest(*groups.values(), fillvalue=[])):
            new = {job.id: job for job in group if job.id not in wanted}
            if new and len(wanted) >= seats:
                place += 1
                places |= dict.fromkeys(new, place)
            wanted |= new

        for owner, person in self._people.items():
            if not groups[owner] or any(job.id in places for job in groups[owner][0]):
                person.seated_since = None
            elif person.seated_since is None:
                person.seated_since = now
        return wanted, places

    def _order(self) -> list[str]:
        return sorted(self._people, key=bool)
