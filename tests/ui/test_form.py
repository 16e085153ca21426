"""Reruns that the browser sent before it had seen the last answer."""

from streamlit.testing.v1 import AppTest


def page():
    import streamlit as st

    from gdvm.spec.link import Link
    from gdvm.spec.setting import Setting
    from gdvm.ui.form import Form

    controls = {"size": Setting(1, "Size", limits=(0, 9)), "epoch": Setting(-1.0, "Epoch")}
    form = Form("test", Link(controls))
    form.draw("size")
    stops = st.session_state.get("epochs", [0.0, 1.0])
    form.widget("epoch", stops=stops, shown=stops[-1])
    form.publish()


def test_an_address_that_was_just_replaced_is_not_a_new_link():
    app = AppTest.from_function(page, default_timeout=60)
    app.query_params["size"] = "2"
    app.run().number_input[0].set_value(3).run()
    app.query_params["size"] = "2"
    assert app.run().number_input[0].value == 3
    app.query_params["size"] = "4"
    assert app.run().number_input[0].value == 4


def test_a_slider_that_the_page_has_moved_on_was_not_edited(crossed):
    app = AppTest.from_function(page, default_timeout=60).run()

    def train():
        app.session_state["epochs"] = [0.0, 1.0, 2.0]
        return app

    crossed(app, train)
    assert "epoch" not in app.query_params


def test_a_links_tracking_parameters_raise_no_warning_but_a_misspelt_setting_does():
    app = AppTest.from_function(page, default_timeout=60)
    app.query_params.update(size="2", utm_source="mail", fbclid="x", sise="3")
    (warning,) = app.run().warning
    assert "sise" in warning.value
    assert app.number_input[0].value == 2
