"""Joining watched networks into one run, to show them side by side."""

import re
from collections.abc import Sequence

from gdvm.errors import InputError
from gdvm.runs.arm import Arm, Run
from gdvm.runs.shelf import Shelf
from gdvm.spec.arm_spec import MOST_PANELS


def obstacle(arms: Sequence[Arm]) -> str | None:
    """Why these arms cannot share a picture, if they cannot."""
    if not all(arm.is_watched for arm in arms):
        return "Only runs of `gdvm.watch` go side by side here. Name one of those."
    if len(arms) > MOST_PANELS:
        return f"Up to {MOST_PANELS} networks go side by side. Choose fewer."
    if len({arm.profile.data for arm in arms}) > 1:
        return (
            "These networks were watched on different points or classes. Give each the same "
            "held-out inputs and labels, in the same order and with the same transforms."
        )
    if len({arm.profile.steps_per_epoch for arm in arms}) > 1:
        return "These networks differ in frames_per_epoch. Watch each with the same."
    return None


def newest_named(shelf: Shelf, name: str) -> Run:
    """The run with this id, or the newest that was given this name: "mine (3)" for "mine"."""
    numbered = re.compile(rf"{re.escape(name)}(?: \((\d+)\))?", re.IGNORECASE)
    times = shelf.store.run_times()
    matches = [
        (times[reference.run], int(match[1] or 1), reference.run)
        for reference in shelf.references()
        if reference.run in times and (match := numbered.fullmatch(reference.name))
    ]
    return shelf.find(max(matches)[-1] if matches else name)


def with_neighbours(shelf: Shelf, run: Run) -> Run:
    """The comparison that a watched network was last added to, or else the run itself."""
    if not run.is_watched or len(run.arms) > 1:
        return run
    for reference in shelf.references():
        *neighbours, last = shelf.store.arms_of(reference.run) or [""]
        if neighbours and last == run.arms[0].id:
            return shelf.store.run(reference.run)
    return run


def join(shelf: Shelf, arms: Sequence[Arm]) -> Run:
    arms = list({arm.id: arm for arm in arms}.values())
    if reason := obstacle(arms):
        raise InputError(reason)
    shelf.add(run := shelf.store.join(arms))
    return run
