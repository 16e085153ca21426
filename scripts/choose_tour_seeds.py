"""Write into assets/tour.md the seed that each stop of the tour shows.

    python -m scripts.choose_tour_seeds

Of seeds 0 to 4, it takes the one nearest the mean. The distance is summed over every quantity that
the stop's claim checks in that run, each in units of its standard deviation over the seeds. Run
scripts.build_recordings afterwards.
"""

import re
from collections.abc import Sequence

import numpy as np

from gdvm.lessons import tour
from gdvm.lessons.claims import Checker
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.recordings import shipped
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store

SEEDS = 5


def nearest_the_mean(rows: Sequence[Sequence[float]]) -> int:
    """The index of the most typical row. Each row holds the quantities of one seed."""
    values = np.array(rows)
    deviations = values.std(axis=0)
    standardised = (values - values.mean(axis=0)) / np.where(deviations > 0, deviations, 1)
    return int(np.square(standardised).sum(axis=1).argmin())


def main() -> None:
    store, seeds = Store(), []
    with Scheduler(store) as scheduler, ProjectionClient(store) as projections:
        checker = Checker(scheduler, projections, shipped.DEVICE)
        for stop in tour.bundled_stops():
            names = tour.shown_quantities(stop.claim)
            by_seed = [checker.values(stop.claim, seed) for seed in range(SEEDS)]
            seeds.append(nearest_the_mean([[values[name] for name in names] for values in by_seed]))
            print(f"{stop.title}: seed {seeds[-1]}", flush=True)
    text = tour.FILE.read_text(encoding="utf-8")
    text = re.sub(r"(?<=::: link lab seed=)\d+", lambda _: str(seeds.pop(0)), text)
    tour.FILE.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
