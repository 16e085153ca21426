"""Computing an arm's live maps into the cache, in a worker."""

from collections.abc import Iterator

from gdvm.analysis.diagnosis import is_empty
from gdvm.analysis.live_maps import next_map
from gdvm.runs import live_maps
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.storage.files import writing_to


def follow(store: Store, arm: Arm, method: str) -> Iterator[None]:
    """The job: map the frames that lack it, one in each turn, as far as training has come."""
    maps = live_maps.read(store, arm, method)
    while len(maps) < store.frame_count(arm):
        frame, untrained = store.frame(arm, arm.steps[len(maps)]), store.frame(arm, 0)
        previous = next((xy for xy in reversed(maps) if xy is not None), None)
        empty = is_empty(frame.metrics, untrained.metrics, frame.epoch)
        maps.append(None if empty else next_map(method, frame.mu, previous))
        with writing_to(store.root):
            live_maps.write(store, arm, method, maps)
        yield


def prepare(store: Store, arm: Arm) -> Iterator[None]:
    """The job that keeps a finished arm's t-SNE with what is prepared."""
    yield from follow(store, arm, "tsne")
    with writing_to(store.root):
        live_maps.write(store, arm, "tsne", live_maps.read(store, arm, "tsne"), is_prepared=True)


def complete(store: Store, run: Run, method: str) -> None:
    """Map all the run's frames in this process."""
    for arm in filter(live_maps.needs_maps, run.arms):
        for _ in follow(store, arm, method):
            pass
