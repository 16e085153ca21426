"""Sample images for the tests of formats and of inference."""


def pets(folder=""):
    return [f"{folder}{kind}/{n}.png" for kind in ("cat", "dog") for n in range(3)]
