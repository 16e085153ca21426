import numpy as np

from gdvm.data import catalogue


def test_a_shelf_has_an_item_in_as_many_corners_as_it_has_labels():
    data = catalogue.load("fashion-shelves")
    for x, y in (data.pool, data.validation, data.test):
        filled = x.reshape(-1, 2, 14, 2, 14).any(axis=(2, 4)).sum(axis=(1, 2))
        np.testing.assert_array_equal(filled, y.sum(axis=1))
        assert set(filled) == {1, 2, 3}


def test_unseen_dyed_classes_are_new_pairs_of_seen_attributes():
    data = catalogue.load("fashion-dyed")
    seen, validated, tested = (set(split.y) for split in (data.pool, data.validation, data.test))
    assert (len(seen), len(validated - seen), len(tested - validated)) == (8, 4, 4)
    assert data.attributes[list(seen)].any(axis=0).all()
    assert len(np.unique(data.attributes, axis=0)) == len(data.classes)


def test_the_attributes_describe_the_dye():
    data = catalogue.load("fashion-dyed")
    red, _, blue = data.pool.x.sum(axis=(2, 3), dtype=float).T
    described = data.attributes[data.pool.y, data.attribute_names.index("blue")]
    assert np.corrcoef(blue / (red + blue), described)[0, 1] > 0.95
