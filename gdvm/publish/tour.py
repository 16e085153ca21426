"""The Lab's tour on a site. It plays the shipped recordings, whichever machine trains the rest."""

from collections.abc import Collection

from gdvm.lessons import tour
from gdvm.publish.comparisons import ComparisonFiles
from gdvm.publish.folder import SiteFolder
from gdvm.runs.store import Store
from gdvm.views import wire
from gdvm.views.lab_link import LabLink


def publish(folder: SiteFolder, store: Store, data: Collection[str]) -> list[wire.Json]:
    """Write the stops' runs, and describe each stop. A site without their `data` has no tour."""
    link, stops = LabLink(), tour.bundled_stops()
    states = [link.require(stop.link) for stop in stops]
    if any(state["data"] not in data for state in states):
        return []
    played = [link.comparison(state) for state in states]
    files = ComparisonFiles(folder, played, own_images=False, may_use_recordings=True)
    files.write_recorded_arms(store)
    return [
        {
            **stop.words,
            "file": files.publish(comparison).file,
            "curves": state["curves"],
            "place": {name: str(state[name]) for name in ("data", "n_train", "latent_dim")},
        }
        for stop, state, comparison in zip(stops, states, played, strict=True)
    ]
