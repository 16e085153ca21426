"""One file, stored twice with different choices."""

from gdvm.runs.shelf import Shelf


def texts(elements):
    return [element.value.replace("\\", "") for element in elements]


def test_each_reading_shows_its_label_and_the_columns_left_out(opened, upload):
    upload(label="class")
    app = opened("data", data=upload(label="wet", leave_out="age"))
    assert sorted(texts(app.sidebar.caption)) == [
        "label 'class', without 'id'",
        "label 'wet', without 'id', 'age'",
    ]
    assert "It was read with the label 'wet', without 'id', 'age'." in texts(app.main.markdown)


def test_the_delete_dialog_names_the_reading_and_its_runs(store, opened, upload, recorded):
    doomed, shelf = upload(label="wet"), Shelf(store)
    shelf.add(recorded(upload(label="class")), "of the other reading")
    for seed, name in enumerate(["my best", "", ""]):
        shelf.add(recorded(doomed, seed=seed), name)
    app = opened("data").button(f"data-delete-{doomed}").click().run()
    page_text = "\n".join(texts(app.markdown))
    assert "plots (label 'wet', without 'id')" in page_text
    assert "\n- my best\n- 2 runs without a name" in page_text
    assert "other reading" not in page_text
