import errno

import pytest

from gdvm import InputError
from gdvm.data import own
from gdvm.data.own import storage
from gdvm.paths import home

TABLE = "x,kind\n" + "".join(f"{k % 13},{'ab'[k % 2]}\n" for k in range(40))


def test_a_failed_import_leaves_nothing_and_spares_another_owners_copy(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    first, second = (own.read({name: TABLE.encode()}) for name in ("a.csv", "b.csv"))
    name = own.keep(first, "ann")
    monkeypatch.setattr(storage, "write_bytes", full)
    for data in (first, second):
        with pytest.raises(InputError, match="is full"):
            own.keep(data, "bob")
    assert [path.name for path in (home() / "own").iterdir()] == [name]
    assert [stored.name for stored in own.owned_by("ann")] == [name]
