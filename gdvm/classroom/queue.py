"""The runs that are training or waiting, as the teacher's page lists them."""

from gdvm.classroom.wall import describe
from gdvm.runs.arm import Arm
from gdvm.runs.scheduler import Scheduler
from gdvm.views.wire import Json


def _row(scheduler: Scheduler, arms: list[Arm], owners: set[str]) -> Json:
    recipe, statuses = arms[-1].recipe, list(map(scheduler.status, arms))
    return {
        "id": arms[-1].id,
        "beta": recipe.beta if recipe.kind.has_beta else None,
        "settings": describe(recipe),
        "teacher": "" in owners,
        "students": len(owners - {""}),
        "place": max(status.place or 0 for status in statuses),
        "progress": min(s.frames / len(arm.steps) for arm, s in zip(arms, statuses, strict=True)),
        "stopped": any(status.state == "failed" for status in statuses),
    }


def rows(scheduler: Scheduler) -> list[Json]:
    """One row for each run, however many people view it."""
    requests: dict[str, tuple[list[Arm], set[str]]] = {}
    for (owner, _), arms in scheduler.requested().items():
        requests.setdefault(arms[-1].id, (arms, set()))[1].add(owner)
    return sorted(
        (_row(scheduler, *request) for request in requests.values()), key=lambda row: row["place"]
    )
