"""Sample tables for the tests of formats and of inference."""

from gdvm.data import own

CLEAN = """\
mass,depth,site,verdict
1200.5,-3,Zürich,None
0.25,4,Oslo,NA
,5,Zürich,mild
7.5,-6,Oslo,None
8,7,Oslo,NA
9,8,Zürich,mild
"""
HEADER, BODY = CLEAN.split("\n", 1)


def read(content, name="table.csv", **choices):
    raw = content.encode() if isinstance(content, str) else content
    return own.read({name: raw}, own.Choices(**choices))


def meaning(parsed):
    columns = {
        name: [None if v != v else names[int(v)] if names else v for v in values.tolist()]
        for name, names, values in parsed.features
    }
    return columns | {"label": [parsed.classes[at] for at in parsed.y]}
