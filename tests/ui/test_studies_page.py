import shutil
from dataclasses import replace
from pathlib import Path

from gdvm.studies.grid import deletion, library, results, study_files
from gdvm.studies.scorespace import finished
from gdvm.ui.studies import launcher, page


def test_a_study_that_ends_while_its_page_is_drawn_is_shown_whole(store, opened, monkeypatch):
    whole = min(results.recorded().values(), key=lambda shipped: len(shipped.trials))
    path, read = results.folder(store) / "0123456789abcdef.json", page.visible_studies
    replace(whole, complete=False).write(path)

    def read_just_before_the_end():
        known = read()
        if not known[path.stem].complete:
            replace(whole, complete=True).write(path)
        return known

    monkeypatch.setattr(page, "visible_studies", read_just_before_the_end)
    monkeypatch.setattr(launcher, "client", launcher.client.__wrapped__)
    assert "Resume" not in [button.label for button in opened("studies", study=path.stem).button]


def test_an_unfinished_study_opens_on_the_settings_that_are_trained_first(store, opened):
    (sweep,) = (
        shipped for shipped in results.recorded().values() if "latent_dim" in shipped.study.vary
    )
    replace(sweep, complete=False).write(results.folder(store) / "0123456789abcdef.json")
    app = opened("studies", study="0123456789abcdef")
    assert [radio.value for radio in app.radio] == [100, 2]


def test_the_link_keeps_the_slice_and_the_table_for_the_way_back(opened):
    recorded = results.recorded()
    (name,) = (name for name, shipped in recorded.items() if "latent_dim" in shipped.study.vary)
    app = opened("studies", study=name)
    before = [radio.value for radio in app.radio]
    app.radio[0].set_value(100).run()
    back = opened("studies", **app.query_params)
    assert [radio.value for radio in back.radio] == [100, before[1]] != before
    assert opened("studies", table="awa").session_state["studies-table-0"] == "AwA"


def test_an_unfinished_study_is_mentioned_on_arrival_and_opens(store, opened):
    study = replace(results.recorded()["beta-sweep-quick"], complete=False)
    study.write(results.folder(store) / "0123456789abcdef.json")
    app = opened("studies")
    assert "has not finished" in app.info[0].value
    app.button("open-0123456789abcdef").click().run()
    assert {"Resume", "Delete…"} < {button.label for button in app.button}
    assert len(app.get("plotly_chart")) == 3  # Over β, the examples and the dimension.


def test_a_link_to_a_preset_without_results_opens_its_claim(opened):
    app = opened("studies", study="cifar10-readings-cpu")
    assert "has no recorded results" in app.info[0].value
    assert (list(app.warning), app.session_state["studies-table-0"]) == ([], "CIFAR-10")


def test_a_stored_score_space_study_is_shown_and_a_damaged_one_is_left_out(store, opened, shared):
    study = next(iter(finished.recorded().values()))
    name, damaged = finished.add(store, study), finished.add(store, study | {"splits": []})
    app = opened("studies", study=name)
    assert shared.views["pages/studies"].data["rows"][0][0] == {"text": "MAP"}
    assert "Delete…" in [button.label for button in app.button]
    assert opened("studies", study=damaged).warning


def test_an_edited_study_file_outlasts_the_page_and_is_shown_with_its_study(
    store, opened, monkeypatch
):
    text, started = '# Mine, with a <b>comment\ndata = "moons"\nseeds = 2\n', []
    monkeypatch.setattr(launcher, "client", launcher.client.__wrapped__)
    monkeypatch.setattr(launcher, "_show_time_estimate", lambda _: None)
    monkeypatch.setattr(launcher.StudyClient, "start", lambda _, study: started.append(study))

    def editor():
        app = opened("studies")
        app.session_state["chosen preset"] = "My own study"
        return app.run()

    editor().text_area[0].set_value(text).run()
    app = editor()  # A new session, as after opening a cell.
    assert app.text_area[0].value == text
    next(button for button in app.button if button.label == "Start").click().run()
    editor().text_area[0].set_value('data = "moons"').run()
    stored = results.Results(started[0], "multiclass", ["a", "b"], ("cpu", "float32"), "")
    stored.write(results.folder(store) / "0123456789abcdef.json")
    assert opened("studies", study="0123456789abcdef").code[0].value == text.strip()
    deletion.delete(store, "0123456789abcdef")
    assert "comment" not in study_files.text_of(store, started[0])


def test_a_study_without_a_stored_file_is_shown_as_one_that_gives_the_same_study(store):
    for study in map(library.load, library.names()):
        assert library.parse(study_files.text_of(store, study).encode()) == study


def test_the_sample_study_file_still_opens(store):
    (folder := results.folder(store) / "files").mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "samples" / "study-file-1.json", folder / "draft.json")
    assert study_files.draft(store) == '# Mine\ndata = "moons"\n'
