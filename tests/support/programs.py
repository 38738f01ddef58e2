"""System programs that some tests need."""

import os
import shutil

import pytest


def require(program):
    """The program's path. Without it the test is skipped, except in CI, which allows no skip."""
    if not (path := shutil.which(program)):
        give_up = pytest.fail if os.environ.get("NIGHTBELL_NO_SKIPS") else pytest.skip
        give_up(f"{program} is not installed")
    return path
