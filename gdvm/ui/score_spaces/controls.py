"""The controls of the Score spaces page. Their names are the URL's parameters."""

from gdvm.errors import InputError
from gdvm.spec.link import Link
from gdvm.ui.form import Form
from gdvm.views.page_links import SCORE_MODELS, SCORE_SPACES, check_score_model, score_models

_MAP_HINTS = {
    "fs": "The gradient of log p(x).",
    "fess": "The terms that sum to −log p(x).",
    "pd": "Log-likelihood, change in the model, and entropy.",
    "ss": "Expected counts and moments.",
}


def form() -> tuple[Form[Link], str]:
    """The settings, and what was wrong with a link's combination of them."""
    settings, problem = Form("scores", SCORE_SPACES), ""
    try:
        check_score_model(settings.values)
    except InputError as error:
        settings["model"], problem = score_models(settings["data"])[0], str(error)
    settings.publish()
    return settings, problem


def draw(form: Form[Link]) -> None:
    form.draw("data")
    titles = {name: SCORE_MODELS[name] for name in score_models(form["data"])}
    form.widget("model", choices=titles)
    form.draw("components")
    form.widget("map", hint=_MAP_HINTS[form["map"]])
    form.draw("temperature")
