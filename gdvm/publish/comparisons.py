"""A site's small file for each comparison: its description, sentences and arms' file names."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gdvm.data import own
from gdvm.lessons import stills
from gdvm.publish import arm_files, probe_files
from gdvm.publish.folder import SiteFolder
from gdvm.publish.probe_files import ProbeRequest
from gdvm.runs import probes
from gdvm.runs.arm import Run
from gdvm.runs.recordings import shipped
from gdvm.runs.store import Store
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.views import feed, replay, wire
from gdvm.views.history import History


class Published(NamedTuple):
    file: str
    history: History


class ComparisonFiles:
    """Plan all comparisons, make the files of the `missing` arms, and then `publish` each.

    Recordings and this machine's arms differ by rounding, so these files never have both. They are
    made of recordings if they `may_use_recordings` and every one of their arms is recorded,
    with its probes. `probed` names the probes that some of the comparisons need.
    """

    def __init__(
        self,
        folder: SiteFolder,
        comparisons: Iterable[Comparison],
        probed: Iterable[tuple[Comparison, list[str]]] = (),
        *,
        own_images: bool,
        may_use_recordings: bool,
    ) -> None:
        self._folder, self._own_images = folder, own_images
        resolved = dict.fromkeys(comparison.resolved() for comparison in comparisons)
        self._runs = {comparison: shipped.plan(comparison) for comparison in resolved}
        arm_ids = (arm.id for run in self._runs.values() for arm in run.arms)
        self._probes = dict.fromkeys(
            self._probe_request(arm.recipe, name)
            for comparison, names in probed
            for name in names
            for arm in self._runs[comparison.resolved()].arms
        )
        recorded = {arm.recipe: arm for run in self._runs.values() for arm in run.arms}
        probe_paths = (probes.shipped_path(recorded[p.recipe], p.name) for p in self._probes)
        all_ship = all(map(shipped.has_arm, arm_ids)) and all(map(Path.exists, probe_paths))
        if not (may_use_recordings and all_ship):
            self._runs = {wanted: Run.plan(wanted, arm_files.ANY_DEVICE) for wanted in resolved}
        self._arms = {arm.recipe: arm for run in self._runs.values() for arm in run.arms}
        self._scores: dict[Path, arm_files.ArmScores | None] = {}
        self._sheets: dict[str, str | None] = {}
        self._published, self._last_points = cache(self._write), cache(arm_files.last_points)

    def _path(self, recipe: Recipe) -> Path:
        return self._folder.path(arm_files.name(self._arms[recipe], self._folder.rounding))

    def _read(self, recipe: Recipe) -> arm_files.ArmScores | None:
        path = self._path(recipe)
        self._scores[path] = self._scores.get(path) or arm_files.read(path)
        return self._scores[path]

    def missing(self) -> dict[Recipe, Path]:
        """The paths of the arms' files that are absent or damaged."""
        return {recipe: self._path(recipe) for recipe in self._arms if not self._read(recipe)}

    def _probe_request(self, recipe: Recipe, name: str) -> ProbeRequest:
        is_private = own.is_own(recipe.data) and not self._own_images
        return ProbeRequest(recipe, name, not (is_private and probes.PROBES[name].shows_inputs))

    def _probe_path(self, request: ProbeRequest) -> Path:
        arm = self._arms[request.recipe]
        return self._folder.path(probe_files.name(arm, request, self._folder.rounding))

    def missing_probes(self) -> dict[ProbeRequest, Path]:
        paths = {request: self._probe_path(request) for request in self._probes}
        return {request: path for request, path in paths.items() if probe_files.read(path) is None}

    def _probe_paths(self, run: Run) -> dict[str, list[Path]]:
        """The files of each probe that the site has for all the run's arms."""
        paths = {}
        for name in probes.PROBES:
            requests = [self._probe_request(arm.recipe, name) for arm in run.arms]
            if all(request in self._probes for request in requests):
                paths[name] = list(map(self._probe_path, requests))
        return paths

    def write_recorded_arms(self, store: Store) -> None:
        if all(arm.is_recorded for arm in self._arms.values()):
            for recipe, path in self.missing().items():
                arm_files.write(store, self._arms[recipe], path)
            for request, path in self.missing_probes().items():
                probe_files.write(store, self._arms[request.recipe], request, path)

    def publish(self, comparison: Comparison) -> Published:
        return self._published(comparison.resolved())

    def still(self, comparison: Comparison) -> str:
        """A picture of a published comparison's last frame."""
        run = self._runs[comparison.resolved()]
        paths = (self._path(arm.recipe) for arm in run.arms)
        return stills.of_run(run, list(map(self._last_points, paths)))

    def _write(self, comparison: Comparison) -> Published:
        run = self._runs[comparison]
        by_arm = {arm.name: scores for arm in run.arms if (scores := self._read(arm.recipe))}
        assert len(by_arm) == len(run.arms), "The missing arms' files must be written first."
        metrics = {name: scores.metrics for name, scores in by_arm.items()}
        count = max(map(len, metrics.values()))
        described: wire.Json = wire.describe(run) | {"recorded": True, "device": ""}
        probe_names: dict[str, list[str]] = {}
        probed: dict[str, dict[str, float]] = {arm.name: {} for arm in run.arms}
        for name, paths in self._probe_paths(run).items():
            probe_names[name] = [self._folder.keep(path.name) for path in paths]
            for arm, path in zip(run.arms, paths, strict=True):
                probed[arm.name] |= probe_files.read(path) or {}
        content = {
            "points": self._points_file(run.recipe, described.pop("data")),
            "run": described,
            "arms": [self._folder.keep(self._path(arm.recipe).name) for arm in run.arms],
            "sentences": feed.sentences(run, metrics, range(count)),
            "probes": probe_names,
        }
        epochs = [step / run.recipe.steps_per_epoch for step in run.steps[:count]]
        tests = {name: scores.test for name, scores in by_arm.items() if scores.test}
        history = History(epochs, metrics, tests, finished=True, probed=probed)
        return Published(self._folder.add_json("run", content), history)

    def _points_file(self, recipe: Recipe, data: wire.Json) -> str:
        """Write the held-out points' labels and images, which many runs share."""
        if (key := data["key"]) not in self._sheets:
            is_shown = self._own_images or not own.is_own(recipe.data)
            sheet = replay.sheet_file(recipe) if is_shown else None
            self._sheets[key] = self._folder.add("images", sheet[1], sheet[0]) if sheet else None
        return self._folder.add_json("points", {"data": data, "sheet": self._sheets[key]})
