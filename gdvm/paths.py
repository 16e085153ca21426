"""Where the app's files and the user's runs are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

# A wheel carries app.py, pages/ and assets/ inside the package; a checkout has them beside it.
APP_ROOT = PACKAGE / "_app" if (PACKAGE / "_app").is_dir() else PACKAGE.parent
ASSETS = APP_ROOT / "assets"


def home() -> Path:
    """The store's folder: `GDVM_HOME`, else the platform's folder for user data."""
    if chosen := os.environ.get("GDVM_HOME"):
        return Path(chosen).expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("gdvm", appauthor=False)
