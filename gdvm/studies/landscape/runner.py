"""Computing a landscape: its studies run one after another, and their final trials are kept."""

from gdvm.analysis import information
from gdvm.data import catalogue
from gdvm.progress import Report
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.spec.tasks import TASKS
from gdvm.storage import files
from gdvm.storage.cache import Cache
from gdvm.studies.executors.base import Executor
from gdvm.studies.grid import deletion, selection
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.grid.runner import Runner, TimeEstimate, Timings
from gdvm.studies.grid.study import Settings
from gdvm.studies.landscape import design, results
from gdvm.studies.landscape.measures import measures
from gdvm.studies.landscape.results import Landscape, TunedArm
from gdvm.training import examples
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe

_DIGITS = 4


class LandscapeRunner:
    """`name` is a catalogue name. Making one checks every recipe, and trains nothing."""

    def __init__(self, name: str, store: Store, executor: Executor) -> None:
        data = catalogue.load(name)
        self._name, self._store, self._weights = name, store, design.weights(data)
        self._parts = design.parts(name, data)
        folder = results.folder(store, name) / "parts"
        timings: Timings = {}  # All parts train the same network.
        self._runners = [
            Runner(Plan(part.study), store, executor, folder, timings=timings)
            for part in self._parts
        ]
        self.hardware = self._runners[0].results.hardware

    def estimate(self) -> TimeEstimate:
        first, *others = (runner.estimate() for runner in self._runners)
        return first.with_others(others)

    def run(self, report: Report = lambda *_: None) -> Landscape:
        """`report` is called a few times a second. It may raise, to stop."""
        arms = []
        for part, runner in zip(self._parts, self._runners, strict=True):
            others = [other.estimate() for other in self._runners if other is not runner]
            study = runner.run(report, others=others)
            arms += [_tuned_arm(self._store, part.kind, study, cell) for cell in part.study.cells()]
            deletion.remove_arms(self._store, study)  # They take about 400 MB for the digits.
        landscape = Landscape(
            data=self._name,
            task=study.task,
            weights=self._weights,
            arms=arms,
            hardware=self.hardware,
            fingerprint=study.fingerprint,
            training_version=study.version,
        )
        with files.writing_to(self._store.root):
            landscape.write(results.path(self._store, self._name))
        return landscape


def _rate_and_distortion(store: Store, study: Results, trial: StudyTrial) -> dict[str, float]:
    """The trial's place on the information plane. It is empty for a trial that has none.

    The place is kept, since a landscape that is resumed no longer has its earlier arms' frames.
    """
    arm = Arm.plan(Recipe.from_dict(trial.recipe), Device(*study.device))
    places = Cache(results.folder(store, study.study.data) / "places")
    if kept := places.get(arm.id):
        return kept[1]
    if study.task != "multiclass" or store.frame_count(arm) < len(arm.steps):
        return {}
    frame, y = store.frame(arm, arm.steps[-1]), examples.shown(arm.recipe).y
    if frame.sigma is None:
        return {}
    rate = information.rate(frame.mu, frame.sigma)
    distortion = information.distortion(frame.mu, frame.sigma, frame.weight, frame.bias, y)
    place = {"rate": round(rate, _DIGITS), "distortion": round(distortion, _DIGITS)}
    with files.writing_to(store.root):
        places.put(arm.id, {}, place)
    return place


def _tuned_arm(store: Store, kind: str, study: Results, cell: Settings) -> TunedArm:
    score = TASKS[study.task].scores[0]
    best = selection.best(selection.candidates(study.of(cell, final=False)), score)
    settings = {"beta": cell["beta"]} if "beta" in cell else {}
    finals = study.of(cell, final=True)
    if finals:
        settings |= finals[0].choice
    test = {}
    for metric in [*(measure.metric for measure in measures(study.task)), "kl"]:
        values = [(trial.test or {}).get(metric) for trial in finals]
        if any(value is not None for value in values):
            test[metric] = [None if value is None else round(value, _DIGITS) for value in values]
    validation = round(best.mean(score), _DIGITS) if best else None
    place = _rate_and_distortion(store, study, finals[0]) if finals else {}
    return TunedArm(kind, cell["n_train"], cell["latent_dim"], settings, validation, test, **place)
