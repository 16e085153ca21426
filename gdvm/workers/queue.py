"""The queue of jobs waiting for a worker: by priority, and in turns among people."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count, zip_longest
from typing import NamedTuple

from gdvm.spec.arm_spec import MOST_PANELS
from gdvm.workers.job import Job

TURN = 60.0  # Seconds for which someone keeps their slots while others wait.


class Priority(IntEnum):
    """A job runs only while the whole pool has no more urgent one, and stops for one at once."""

    NORMAL = 0
    BACKGROUND = 1
    """Someone has asked for it, but it is not on their screen."""
    IDLE = 2
    """Nobody has asked for it yet."""


class _Request(NamedTuple):
    until: float
    jobs: list[Job]
    priority: Priority
    asked: int
    """Requests are numbered as they come. Renewing one keeps its number."""


class _Group(NamedTuple):
    """Jobs that get their slots together, since the panels of a comparison play in step."""

    asked: int
    jobs: list[Job]


@dataclass
class _Person:
    requests: dict[str, _Request] = field(default_factory=dict)
    running_since: float | None = None

    def groups(self, priority: Priority, failed: Container[str]) -> Iterator[_Group]:
        size = MOST_PANELS if priority == Priority.NORMAL else 1
        for request in self.requests.values():
            if request.priority == priority:
                jobs = [job for job in request.jobs if job.id not in failed]
                for start in range(0, len(jobs), size):
                    yield _Group(request.asked, jobs[start : start + size])


class JobQueue:
    """People queue in the order in which they came, and keep their place if they change a request.

    Everyone's first group of jobs comes before anyone's second. The host, whose owner name is "",
    never waits: in class, the host's run is the one on the projector.
    """

    def __init__(self) -> None:
        self._people: dict[str, _Person] = {}
        self._numbers = count()
        self.previewed: set[str] = set()
        """The jobs that have come as far as their `preview`."""

    def ask(
        self,
        owner: str,
        viewer: str,
        jobs: Sequence[Job],
        until: float,
        priority: Priority = Priority.NORMAL,
    ) -> bool:
        """Replace the viewer's request. Returns False if that only renews it."""
        person = self._people.setdefault(owner, _Person())
        if jobs and priority == Priority.NORMAL and not any(person.groups(priority, ())):
            # Work in the background holds no place in the queue.
            self._people[owner], person.running_since = self._people.pop(owner), None
        requests = person.requests
        before = requests.get(viewer, _Request(until, [], priority, 0))
        is_new = before.priority != priority or [j.id for j in before.jobs] != [j.id for j in jobs]
        asked = next(self._numbers) if is_new else before.asked
        requests[viewer] = _Request(until, list(jobs), priority, asked)
        return is_new

    def forget(self, name: str) -> None:
        """Take a job that has ended out of every request."""
        for person in self._people.values():
            for request in person.requests.values():
                request.jobs[:] = [job for job in request.jobs if job.id != name]

    def requests_of(self, owner: str, now: float) -> dict[str, list[Job]]:
        """The jobs of normal priority that each of the owner's viewers is waiting for."""
        requests = self._people[owner].requests if owner in self._people else {}
        return {
            viewer: list(jobs)
            for viewer, (until, jobs, priority, _) in requests.items()
            if jobs and until > now and priority == Priority.NORMAL
        }

    def requests(self, now: float) -> dict[tuple[str, str], list[Job]]:
        return {
            (owner, viewer): jobs
            for owner in self._order()
            for viewer, jobs in self.requests_of(owner, now).items()
        }

    def priorities(self, now: float, failed: Container[str]) -> set[Priority]:
        """The priorities that have a job to run."""
        return {
            priority
            for person in self._people.values()
            for until, jobs, priority, _ in person.requests.values()
            if until > now and any(job.id not in failed for job in jobs)
        }

    def schedule(
        self,
        now: float,
        slots: int,
        failed: Container[str] = (),
        priority: Priority = Priority.NORMAL,
        preview_slots: int = 0,
    ) -> tuple[dict[str, Job], dict[str, int]]:
        """All jobs of this priority, in order, and the places of those that have to wait.

        A slot holds one running job. Only the host may fill all `slots`. Students leave
        `preview_slots` of them to jobs that have not shown their preview yet. With fewer runs
        training at once, each ends sooner.
        """
        self._expire(now, failed, priority)
        groups = {
            owner: list(self._people[owner].groups(priority, failed)) for owner in self._order()
        }
        wanted: dict[str, Job] = {}
        places: dict[str, int] = {}
        waiting: list[_Group] = []
        taken = 0
        for groups_of_a_round in zip_longest(*groups.values(), fillvalue=_Group(0, [])):
            for owner, group in zip(groups, groups_of_a_round, strict=True):
                if not (new := {job.id: job for job in group.jobs if job.id not in wanted}):
                    continue
                is_full = len(wanted) - len(places) >= slots
                if is_full or (owner and taken >= slots - preview_slots):
                    waiting.append(group)
                    places |= dict.fromkeys(new, len(waiting))
                elif owner:
                    taken += len(new)
                wanted |= new

        for owner, person in self._people.items():
            if not groups[owner] or any(job.id in places for job in groups[owner][0].jobs):
                person.running_since = None
            elif person.running_since is None:
                person.running_since = now

        # Previews go by the time of asking. Otherwise the people in front could keep these slots
        # by moving a slider.
        self.previewed &= wanted.keys()
        for _, jobs in sorted(waiting, key=lambda group: group.asked):
            if preview_slots <= 0:
                break
            for job in jobs:
                if job.preview and job.id not in self.previewed and places.pop(job.id, 0):
                    preview_slots -= 1
        return wanted, places

    def _expire(self, now: float, failed: Container[str], priority: Priority) -> None:
        """Drop the requests that have lapsed, and end the turns that have lasted too long."""
        for owner, person in list(self._people.items()):
            person.requests = {k: r for k, r in person.requests.items() if r.jobs and r.until > now}
            if not person.requests:
                del self._people[owner]
        with_work = (
            person for person in self._people.values() if any(person.groups(priority, failed))
        )
        if any(person.running_since is None for person in with_work):
            for owner, person in list(self._people.items()):
                if person.running_since is not None and now - person.running_since > TURN:
                    person.running_since = None
                    self._people[owner] = self._people.pop(owner)

    def _order(self) -> list[str]:
        return sorted(self._people, key=bool)
