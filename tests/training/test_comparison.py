from gdvm import Recipe
from gdvm.training.comparison import Comparison


def test_arms_of_one_kind_get_names_and_colours_of_their_own():
    arms = Recipe(variant="cnn"), Recipe(variant="cnn", dropout=0.2), Recipe(beta=1), Recipe()
    comparison = Comparison(arms)
    assert comparison.names == ["CNN 1", "CNN 2", "GDVM 1", "GDVM 2"]
    assert len(set(comparison.colours)) == 4
    assert comparison.colours[::3] == Comparison.of(Recipe()).colours


def test_what_a_kind_implies_is_no_difference():
    recipe = Recipe(beta=2, kl_reduction="sum", latent_relu="sigma")
    assert Comparison.of(recipe, ["cnn", "gsnn", "gdvm"]).resolved().differing == []
