"""What the tests of formats and of inference share."""


def pets(folder=""):
    return [f"{folder}{kind}/{n}.png" for kind in ("cat", "dog") for n in range(3)]
