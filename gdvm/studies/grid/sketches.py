"""Pictures of a study's latent spaces, as in the paper's figures."""

from gdvm.analysis.diagnosis import is_collapsed
from gdvm.analysis.projection import Settings, project
from gdvm.analysis.separation import Floats
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.studies.grid.results import Results, Sketch, StudyTrial
from gdvm.studies.grid.study import LINEAR, Study
from gdvm.training import examples
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe


def is_pictured(study: Study, trial: StudyTrial) -> bool:
    is_network = trial.cell["variant"] != LINEAR
    return study.picture != "none" and is_network and trial.seed == 0 and bool(trial.test)


def _tsne(points: Floats, settings: Settings, _report: object) -> tuple[Floats, str]:
    """Run scikit-learn's t-SNE, since a GPU server may lack the openTSNE that Explore uses."""
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    perplexity = min(settings.perplexity, (len(points) - 1) // 3)
    with threadpool_limits(1):  # The other cores are training.
        return TSNE(perplexity=perplexity, random_state=settings.seed).fit_transform(points), ""


def draw(results: Results, trial: StudyTrial, store: Store) -> Sketch:
    """Project the trial's final latent space. Its arm must be in the store."""
    arm = Arm.plan(Recipe.from_dict(trial.recipe), Device(*results.device))
    frame, untrained = store.frame(arm, arm.steps[-1]), store.frame(arm, 0)
    collapsed = is_collapsed(frame.metrics, untrained.metrics)
    settings = Settings(results.study.picture)
    picture = project(frame.mu, settings, _tsne, lambda *_: None, collapsed=collapsed)
    x, y = ([float(f"{value:.4g}") for value in axis] for axis in picture.xy.T)
    note = "t-SNE of μ." if picture.kind == "map" else picture.note
    return Sketch(trial.cell, x, y, examples.shown(arm.recipe).y.tolist(), note)
