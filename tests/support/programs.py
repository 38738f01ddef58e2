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


def bubblewrap_without(option, folder):
    """The real one, made to look like a version from before that option."""
    real, older = require("bwrap"), folder / "bwrap"
    older.write_text(
        f"""#!/bin/sh
[ "$1" = --help ] && {{ {real} --help | grep -v -e {option}; exit; }}
case " $* " in *" {option} "*) echo "bwrap: Unknown option {option}" >&2; exit 1; esac
exec {real} "$@"
"""
    )
    older.chmod(0o755)
    return older
