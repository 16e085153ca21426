from dataclasses import replace

from gdvm import Recipe
from gdvm.training import presets
from gdvm.training.comparison import Comparison
from gdvm.ui.runs.reopen import lab_link


def test_the_lab_is_offered_only_for_settings_that_its_link_can_give(store, cpu):
    recipe = Recipe(data="moons", beta=2.0, beta_events=((7, 5.0),))
    link = lab_link(store.add_run(Comparison.of(recipe, ["cnn", "gsnn", "gdvm"]), cpu))
    assert link.items() >= {"data": "moons", "course": "0~2_7~5", "arms": "cnn,gsnn,gdvm"}.items()
    assert (
        lab_link(store.add_run(Comparison.of(replace(recipe, batch_size=7), ["gdvm"]), cpu)) is None
    )
    papers = Recipe(**presets.preset("paper", "mnist-small"))
    assert lab_link(store.add_run(Comparison.of(papers), cpu))["recipe"] == "paper"
