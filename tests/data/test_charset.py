import io

import numpy as np
import pytest

from gdvm.data import charset, own, sequences
from gdvm.errors import InputError

WESTERN = ["café", "niño", "forêt", "Größe", "naïve", "µm", "5 €", "don’t", "œuf", "Århus"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("above", [1, 50_000])
def test_unicode_and_western_text_come_out_right(encoding, above):
    for word in WESTERN:
        text, warnings = "size,1.5\n" * above + f"a,{word}\n", []
        assert charset.opened(text.encode(encoding), "t", None, warnings.append).read() == text
        assert len(warnings) == (encoding == "cp1252")


def written(form, words, encoding):
    labels = [words[n % 2] for n in range(30)]
    rows = "".join(f"{n * 7 % 11}.5,{label}\n" for n, label in enumerate(labels))
    if form == "npz":
        y = np.array([label.encode(encoding) for label in labels])
        np.savez(file := io.BytesIO(), X=np.eye(30, 3), y=y)
        return file.getvalue()
    return {
        "csv": f"a,label\n{rows}",
        "arff": f"@attribute a real\n@attribute b {{{','.join(words)}}}\n@data\n{rows}",
        "ts": f"@classLabel true {' '.join(words)}\n@data\n{rows.replace('.5,', ',1:')}",
        "txt": "".join(f"{label},{'ACGT' * 6}{'A' * n}\n" for n, label in enumerate(labels)),
    }[form].encode(encoding)


@pytest.mark.parametrize("form", ["csv", "arff", "npz", "ts", "txt"])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ("кошка", "собака")),
        ("cp932", ("ねこです", "いぬです")),
        ("cp1252", ("été", "ça")),
    ],
)
def test_every_reader_warns_of_a_code_page_and_takes_the_named_one(tmp_path, form, encoding, words):
    (path := tmp_path / f"t.{form}").write_bytes(written(form, words, encoding))

    def read(chosen):
        if form in ("ts", "txt"):
            return sequences.read(path, encoding=chosen)
        return own.read(path, own.Choices(encoding=chosen))

    assert set(read(encoding).classes) == set(words)
    assert not any("Unicode" in warning for warning in read(encoding).warnings)
    (warning,) = (warning for warning in read(None).warnings if "Unicode" in warning)
    assert "cp1252" in warning and "--encoding" in warning
    assert any(repr(name) in warning for name in read(None).classes)
    assert (set(read(None).classes) == set(words)) == (encoding == "cp1252")


def test_a_refusal_says_that_the_encoding_was_guessed():
    table = "вес,вид\n1.5,a\n2.5,b\n".encode("cp1251")
    with pytest.raises(own.Ambiguous, match=r"no column 'вид'.*--encoding"):
        own.read({"t.csv": table}, own.Choices(label="вид"))


@pytest.mark.parametrize("encoding", ["utf-8", "nonsense", "hex"])
def test_an_encoding_that_does_not_fit_is_refused(encoding):
    with pytest.raises(InputError, match="not in the encoding"):
        charset.opened(b"caf\xe9!", "t", encoding, print)
