"""Pages that need JavaScript, in a Chromium that has no network of its own. Cheap to import."""

import shutil

INSTALL = "Install Chromium, such as with: sudo apt install chromium"


def program() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)
