"""Controls fitted to the Lab's state, in the form that the browser's scripts read."""

from gdvm.spec import kl_weight
from gdvm.spec.link import Values
from gdvm.spec.setting import Setting
from gdvm.views import lab_link, sliders
from gdvm.views.lab_link import PARAMETERS, LabLink
from gdvm.views.wire import Json


def sizes(link: LabLink, values: Values) -> list[int]:
    """The stops of the examples slider."""
    data = link.data(values)
    return lab_link.sizes(data) if data else list(map(int, PARAMETERS["n_train"].stops))


def _dimensions(values: Values, opened: Values) -> list[int]:
    stops = map(int, PARAMETERS["latent_dim"].stops)
    return sorted({*stops, opened["latent_dim"], values["latent_dim"]})


def dimension_slider(values: Values, opened: Values) -> Json:
    """`opened` is the state that the page began with, whose value stays among the stops."""
    stops = _dimensions(values, opened)
    return sliders.dimension(stops, values["latent_dim"], moves_beta=values["keep_weight"])


def beta_slider(link: LabLink, values: Values, opened: Values) -> Json:
    """The β that the page began with stays among the stops, so that the user can return to it."""
    opened_beta, latent_dim, carry_to = opened["beta"], values["latent_dim"], []
    if values["keep_weight"]:
        opened_beta = kl_weight.carried(opened_beta, opened["latent_dim"], latent_dim)
        carry_to = _dimensions(values, opened)
    stops = [*link.beta_stops(values), opened_beta]
    return sliders.beta(stops, values["beta"], latent_dim, carry_to)


def declared(name: str, setting: Setting, values: Values, opened: Values) -> Json:
    """The control that `setting` declares: a menu, a slider, a switch or a number's field."""
    value = values[name]
    control = {"name": name, "label": setting.label, "hint": setting.hint, "value": value}
    if setting.choices:
        return control | {"choices": list(setting.choices.items())}
    if setting.stops:
        stops = [*setting.stops, opened[name]]
        return control | {"slider": sliders.describe(name, setting.label, stops, value)}
    return control if isinstance(value, bool) else control | {"limits": setting.limits}


def fitted(link: LabLink, name: str, values: Values, opened: Values) -> Json:
    """One of the Lab's controls, with the stops that suit the data and the dimension."""
    setting = PARAMETERS[name]
    control = declared(name, setting, values, opened)
    if name == "beta":
        control["slider"] = beta_slider(link, values, opened)
    elif name == "latent_dim":
        control["slider"] = dimension_slider(values, opened)
    elif name == "n_train":
        stops = [*sizes(link, values), opened[name]]
        control["slider"] = sliders.describe(name, setting.label, stops, values[name])
    return control
