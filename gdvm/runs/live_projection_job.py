"""Computing an arm's live projections into the cache, in a worker."""

from collections.abc import Iterator

from gdvm.analysis.diagnosis import is_empty
from gdvm.analysis.live_projections import next_projection
from gdvm.runs import live_projections
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.storage.files import writing_to
from gdvm.workers.worker import report


def follow(store: Store, arm: Arm, algorithm: str) -> Iterator[int]:
    """The job: project the remaining frames, one in each turn, as far as training has come.

    It yields the number of frames that have their projection.
    """
    projections = live_projections.read(store, arm, algorithm)
    projected = set(live_projections.projected_steps(store, arm))
    first_unwritten = 0 if arm.parent else len(projections)  # Inherited ones are not stored yet.
    while len(projections) < store.frame_count(arm):
        frame, untrained = store.frame(arm, arm.steps[len(projections)]), store.frame(arm, 0)
        previous = next((xy for xy in reversed(projections) if xy is not None), None)
        empty = is_empty(frame.metrics, untrained.metrics, frame.epoch)
        projections.append(None if empty else next_projection(algorithm, frame.mu, previous))
        with writing_to(store.root):
            live_projections.write(store, arm, algorithm, projections, first_unwritten)
        while len(projections) < len(arm.steps) and arm.steps[len(projections)] not in projected:
            projections.append(projections[-1])
        first_unwritten = len(projections)
        yield len(projections)


def prepare(store: Store, arm: Arm) -> Iterator[int]:
    """The job that keeps a finished arm's t-SNE with what is prepared."""
    yield from follow(store, arm, "tsne")
    with writing_to(store.root):
        live_projections.keep_prepared(store, arm, "tsne")


def complete(store: Store, run: Run, algorithm: str) -> None:
    """Project all the run's frames in this process."""
    arms = list(filter(live_projections.is_needed, run.arms))
    total, of_earlier_arms = sum(map(store.frame_count, arms)), 0
    for arm in arms:
        for of_this_arm in follow(store, arm, algorithm):
            done = of_earlier_arms + of_this_arm
            report(f"Projecting frame {done} of {total}", done, total)
        of_earlier_arms += store.frame_count(arm)
