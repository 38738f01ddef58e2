"""A package that only comes along with another can vanish at that one's next release."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
OWN = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
FOR_USERS = [
    *PROJECT["project"]["dependencies"],
    *chain(*PROJECT["project"]["optional-dependencies"].values()),
]


def name_of(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_in(folder):
    for path in (ROOT / folder).rglob("*.py"):
        if "node_modules" not in path.parts:
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield node.module.partition(".")[0]


def undeclared(folders, requirements):
    declared, providers = set(map(name_of, requirements)), packages_distributions()
    foreign = set(chain(*map(imported_in, folders))) - {*OWN, *folders, *sys.stdlib_module_names}
    return {module for module in foreign if declared.isdisjoint(map(name_of, providers.get(module, ())))}


def test_every_package_that_the_product_imports_is_declared():
    assert undeclared(OWN, FOR_USERS) == set()


def test_every_package_that_the_tests_import_is_declared():
    assert undeclared(["tests"], FOR_USERS + PROJECT["dependency-groups"]["dev"]) <= {"benchmarks"}
