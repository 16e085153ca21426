"""Who is asking, and what they may do."""

import math
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Self

from gdvm.classroom import lessons, limits, pages
from gdvm.classroom.room import TEACHER, Person
from gdvm.data import own
from gdvm.errors import InputError
from gdvm.runs import disk_cap
from gdvm.runs.arm import Arm, Run
from gdvm.runs.shelf import Shelf
from gdvm.server import gate, services
from gdvm.storage.files import explain, writing_to
from gdvm.workers.queue import Priority

_allowances = {what: limits.Allowance(most, 3600) for what, most in limits.PER_HOUR.items()}


def in_classroom() -> bool:
    """Whether a class is being served, in which case nobody may name a path on the server."""
    return gate.room() is not None


def public_url() -> str | None:
    """Where students reach the app, in a classroom."""
    room = gate.room()
    return room.url if room else None


def reason(error: Exception) -> str:
    """What to tell a visitor. An `OSError`'s own text would name a path on the server."""
    if not isinstance(error, OSError):
        return str(error)
    if in_classroom():
        return f"The server could not use its disk: {error.strerror}. Tell the teacher."
    return explain(error, services.current().store.root)


def students_see(page: str) -> bool:
    room = gate.room()
    return room is None or page in room.pages.names


class Visitor(Person):
    """The person behind a page or a request. Checks raise InputError, and spare the teacher."""

    @classmethod
    def of(cls, cookies: Mapping[str, str]) -> Self:
        room = gate.room()
        if person := room.holder(cookies.get(gate.cookie_name(room), "")) if room else TEACHER:
            return cls(*person)
        raise InputError(gate.NOT_JOINED)

    @property
    def shelf(self) -> Shelf:
        return Shelf(services.current().store, self.id)

    @property
    def join_parameters(self) -> dict[str, str]:
        """The parameters by which the teacher's links skip the join code. Students get none."""
        room = gate.room()
        return {"join": room.keys.link} if room and self.is_teacher else {}

    @property
    def upload_megabytes(self) -> int | None:
        return None if self.is_teacher else limits.UPLOAD_MEGABYTES

    @property
    def owner(self) -> str:
        """Who owns the visitor's jobs. The teacher is "", which the scheduler serves first."""
        return "" if self.is_teacher else self.id

    def check_teacher(self, action: str) -> None:
        if not self.is_teacher:
            raise InputError(f"In class, only the teacher can {action}.")

    def sees(self, page: str) -> bool:
        return self.is_teacher or students_see(page)

    def may_use(self, data: str) -> bool:
        """Whether the visitor may use a data set. A student may use only their own uploads."""
        return self.is_teacher or not own.is_own(data) or own.is_owned_by(data, self.id)

    def may_view(self, data: str) -> bool:
        """Whether the visitor may train on it and see its points, as a lesson may let them."""
        return self.may_use(data) or (self.sees("lessons") and lessons.shows(data))

    def check_use(self, data: str) -> None:
        """Refuse what goes beyond the live view, such as an export, on a lesson's own data."""
        self.check_data(data)
        if not self.may_use(data):
            raise InputError("This data is your teacher’s. You can only train on it and look.")

    def check_data(self, data: str) -> None:
        if not self.may_view(data):
            fix = "Upload it on the Data page." if self.sees("data") else "Choose another."
            raise InputError(f"You have no such data set here. {fix}")

    def check_run(self, run: Run) -> None:
        """Refuse a run that is not on the visitor's shelf.

        Equal settings give equal ids, so a run is the person's once they have asked for it.
        """
        is_theirs = self.is_teacher or run.is_recorded or self.shelf.holds(run.id)
        if not (is_theirs and self.may_view(run.profile.data)):
            raise InputError(f"There is no run {run.id} here. Train it in the Lab.")

    def open_run(self, name: str) -> Run:
        run = services.current().store.run(name)
        self.check_run(run)
        return run

    def can_open(self, name: str) -> bool:
        with suppress(InputError):
            return bool(self.open_run(name))
        return False

    def follow(self, run: Run, viewer: str, unfinished: Sequence[Arm] | None = None) -> None:
        """Have the run trained in place of the viewer's last. `unfinished` saves a disk read."""
        if run.is_recorded:
            return
        shared, arms = services.current(), run.arms if unfinished is None else unfinished
        self.check_data(run.profile.data)
        self.check_load(arms, viewer, all_unfinished=unfinished is not None)
        shared.scheduler.request(viewer, arms, owner=self.owner)
        if shared.wall:
            shared.wall.notice(run)

    def train_in_background(self, arms: Sequence[Arm], viewer: str, priority: Priority) -> None:
        """Like `follow`, for arms that need belong to no run. The caller checks the limits."""
        shared = services.current()
        with writing_to(shared.store.root, InputError):
            for arm in arms:
                shared.store.mark_training(shared.store.record(arm))
        shared.scheduler.request(viewer, arms, owner=self.owner, priority=priority)

    def unfollow(self, viewer: str) -> None:
        services.current().scheduler.request(viewer, [], 0, self.owner)

    def check_load(self, arms: Sequence[Arm], viewer: str, *, all_unfinished: bool = False) -> None:
        if self.is_teacher:
            return
        shared = services.current()
        # Following what the teacher trains costs nothing.
        teachers_arms = {
            arm.id for of_viewer in shared.scheduler.requested_by("").values() for arm in of_viewer
        }
        arms = [
            arm
            for arm in arms
            if arm.id not in teachers_arms and (all_unfinished or shared.store.outcome(arm) is None)
        ]
        if not arms:
            return
        for arm in arms:
            limits.check_run_size(arm.recipe)
        in_training = shared.scheduler.requested_by(self.id) | {viewer: arms}
        if len({of_viewer[-1].id for of_viewer in in_training.values()}) > limits.RUNS_AT_ONCE:
            raise InputError(
                f"You have {limits.RUNS_AT_ONCE} runs in training, the limit in class. "
                "Close one of their tabs, or wait for its end."
            )
        self.check_disk(arms, viewer)

    def check_disk(self, arms: Sequence[Arm] = (), viewer: str = "") -> None:
        """Make room in the quota for these arms, which replace the viewer's last, or refuse."""
        if self.is_teacher:
            return
        in_training = services.current().scheduler.requested_by(self.id)
        if arms and {arm.id for arm in arms} <= {
            arm.id for of_viewer in in_training.values() for arm in of_viewer
        }:
            return  # They were counted when they began.
        wanted = [
            arm for of_viewer in (in_training | {viewer: list(arms)}).values() for arm in of_viewer
        ]
        if not disk_cap.fit_quota(self.shelf, wanted, limits.RUNS_MEGABYTES * disk_cap.MB):
            raise InputError(
                f"In class, everyone has {limits.RUNS_MEGABYTES} MB for runs, and this one does "
                "not fit beside those that you have named or are training. Delete a named run, or "
                "choose fewer dimensions or epochs."
            )

    def spend(self, what: str, key: Hashable) -> None:
        """Count one of `limits.PER_HOUR`. The same key counts once."""
        if not self.is_teacher and (wait := _allowances[what].spend(self.id, key)):
            raise InputError(
                f"In class, everyone has {limits.PER_HOUR[what]} {what} an hour, and you have had "
                f"yours. Try again in {math.ceil(wait / 60)} min."
            )

    def check_upload(self, size: int, key: Hashable) -> None:
        if self.is_teacher:
            return
        if not self.sees("data"):
            raise InputError(pages.closed("data"))
        if size > limits.UPLOAD_MEGABYTES * limits.MEGABYTE:
            raise InputError(
                f"This upload has {math.ceil(size / limits.MEGABYTE)} MB, and the limit in class "
                f"is {limits.UPLOAD_MEGABYTES}. Upload fewer rows, or fewer or smaller images."
            )
        if own.bytes_used(self.id) + size > limits.KEPT_MEGABYTES * limits.MEGABYTE:
            raise InputError(
                f"In class, everyone may keep {limits.KEPT_MEGABYTES} MB of data. "
                "Delete one of your data sets first."
            )
        self.spend("uploads", key)

    def check_verdict(self, examples: int, key: Hashable) -> None:
        if not self.is_teacher and examples > limits.VERDICT_EXAMPLES:
            raise InputError(
                f"A verdict in class takes up to {limits.VERDICT_EXAMPLES:,} examples, and this "
                f"data set has {examples:,}. Upload a part of it."
            )
        self.spend("verdicts", key)
