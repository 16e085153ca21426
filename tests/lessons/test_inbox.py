"""`gdvm grade` accounts for every file that a class sends."""

import io
import tarfile
import tracemalloc
import zipfile
from email.message import EmailMessage

import pytest

from gdvm.lessons import collect
from tests.harness.samples import SAMPLES

PAGE = next(path for path in sorted(SAMPLES.glob("hand-in-*.html"))).read_bytes()
RECEIPT = "Homework_ann_attempt_2027-01-02-10-00-00.txt"


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def mail(attachments):
    message = EmailMessage()
    for _ in range(100):  # A real one has kilobytes of these before its own headers.
        message["Received"] = "from one.example.edu by two.example.edu; 2 Jan 2027 10:00 +0000"
    message["From"], message["Subject"] = "ann@example.edu", "GDVM Lab"
    message.set_content("Here is my GDVM Lab homework.")
    message.add_alternative("<p>Here is my GDVM Lab homework.</p>", subtype="html")
    for name, content in attachments.items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()


@pytest.fixture
def read(tmp_path):
    def read(files):
        for name, content in files.items():
            (path := tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        handed_in, inbox = collect.read(tmp_path / "class", [])
        return {name for one in handed_in for name in one.files}, dict(inbox.notes.skipped), inbox

    return read


def test_no_name_keeps_a_hand_in_from_being_read(read):
    names = [".ann.html", ".late/bo.html", "~$cy.html", "._di.html", "gradebook.csv", RECEIPT]
    files = dict.fromkeys(names, PAGE)
    found, skipped, _ = read(files | {"all.zip": zipped(files), ".notes": b"x"})
    assert found == {*names, *(f"all.zip/{name}" for name in names)}
    assert list(skipped) == [".notes"]


def test_receipts_and_system_files_are_counted(read):
    files = {RECEIPT: b"Name: Ann (ann)\nAssignment: GDVM Lab\n", "__MACOSX/._a.html": b"\0\5"}
    _, skipped, inbox = read({"all.zip": zipped(files), "gradebook-2.csv": b"student,time"})
    assert (skipped, inbox.ignored) == ({}, {"receipt": 1, "system file": 1, "gradebook": 1})


def test_saved_mail_gives_its_attachments(read):
    both = mail({"Zoë.html": PAGE, "work.zip": zipped({"b.html": PAGE}), "me.jpg": b"\xff\xd8"})
    mailbox = b"".join(b"From ann Sat Jan 2\n" + mail({name: PAGE}) for name in ("c", "d"))
    files = {"a.eml": both, "all.mbox": mailbox, "forgot.eml": mail({}), "o.msg": b"\xd0\xcf"}
    found, skipped, _ = read(files)
    assert found == {"a.eml/Zoë.html", "a.eml/work.zip/b.html", "all.mbox/c", "all.mbox/d"}
    assert skipped.keys() == {"a.eml/me.jpg", "forgot.eml", "o.msg"}
    assert "ann@example.edu has no attachment" in skipped["forgot.eml"]


def test_an_entry_that_cannot_be_unpacked_hides_no_other(read):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.html", PAGE, zipfile.ZIP_BZIP2)
        archive.writestr("b.html", PAGE)
    found, skipped, _ = read({"all.zip": buffer.getvalue(), "none.zip": zipped({})})
    assert (found, skipped.keys()) == ({"all.zip/b.html"}, {"all.zip/a.html", "none.zip"})


def test_a_film_is_not_loaded_into_memory(read):
    film = {"film.mp4": b"\0\0\0 ftypisom" + bytes(30 * 10**6), "a.html": PAGE}
    nested = zipped({"ann.zip": zipped(film)})
    files = film | {"a.zip": zipped(film), "b.tar.gz": tarred(film), "c.zip": nested}
    read({"a.html": PAGE})  # What is imported on first use is not counted.
    tracemalloc.start()
    try:
        found, skipped, _ = read(files)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (len(found), len(skipped)) == (4, 4)
    assert peak < 10 * 10**6
