from importlib import import_module
from pathlib import Path

import pytest

from runner.workspace.folder import own_code


@pytest.mark.parametrize("package", ["bot", "commands", "scheduler", "runner"])
def test_each_package_counts_as_the_bots_own_code(package):
    assert Path(import_module(package).__file__).resolve().parent in own_code()
