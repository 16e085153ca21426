"""Work out which examples and classes were skipped on reading, and warn if there are many."""

from collections import Counter
from collections.abc import Collection, Sequence

from gdvm.data.own import spellings
from gdvm.data.own.formats import numbers, text_rows
from gdvm.data.own.formats.files import File, is_archive
from gdvm.data.own.import_notes import ImportNotes, listed
from gdvm.data.own.inference.folders import LabelledFile
from gdvm.data.own.raw_table import RawTable

_MOST_LOST = 0.1
_ABOUT_IMAGES = (".txt", ".xml", ".json", ".yaml", ".yml", ".md", ".html", ".py", ".xmp", ".aae")


def among_files(unread: Sequence[File], labelled: Sequence[LabelledFile]) -> list[tuple[str, ...]]:
    """The classes of the unread files that lie where the images of a class would be."""
    roots, classes = set(), set()
    for file, tags, _ in labelled:
        classes |= set(tags or ())
        if tags and tags[0] in (folders := file.path.parent.parts):
            roots.add(folders[: folders.index(tags[0])])
    lost: list[tuple[str, ...]] = []
    for file in unread:
        folders = file.path.parent.parts
        if is_archive(file) and folders in roots and file.stem not in classes:
            lost.append((file.stem,))
        elif file.suffix not in _ABOUT_IMAGES:
            within = (
                folders[len(root) : len(root) + 1] for root in roots if folders[: len(root)] == root
            )
            lost += [name for name in within if name][:1]
    return lost


def among_rows(
    table: RawTable, label: Sequence[str], classes: Collection[str]
) -> list[tuple[str, ...]]:
    """The classes of the rows that have too few or too many values, where they can be told."""
    known, lost = set(classes), []
    for row in filter(text_rows.is_misfit, table.skipped):
        name = row.cells.get(label[0], "") if len(label) == 1 else ""
        is_class = name and not numbers.parse_cell(name) and known.isdisjoint(row.cells.values())
        lost.append((name,) if is_class else ())
    # One such row may just have had its cells shifted.
    counts = Counter(lost)
    return [names if counts[names] > 1 else () for names in lost]


def warnings(classes: Collection[str], example_count: int, notes: ImportNotes) -> list[str]:
    messages = []
    known = set(map(spellings.canonical_form, classes))
    lost_names = {name for names in notes.lost for name in names}
    if lost_classes := sorted(n for n in lost_names if spellings.canonical_form(n) not in known):
        messages.append(
            f"No example of {listed(lost_classes)} could be read, so the model will not know "
            f"{'that class' if len(lost_classes) == 1 else 'those classes'}."
        )
    if (lost := len(notes.lost)) > _MOST_LOST * (total := example_count + lost):
        messages.append(f"{lost:,} of {total:,} examples ({lost / total:.0%}) were skipped.")
    if messages:
        reasons = Counter(reason for _, reason in notes.skipped)
        name, reason = max(notes.skipped, key=lambda entry: reasons[entry.reason])
        messages[-1] += f" One of those skipped is {name}: {reason}."
    return messages
