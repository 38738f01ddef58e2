import os

import pytest

pytest_plugins = [
    "tests.support.bot_process",
    "tests.support.api",
    "tests.support.dovecot",
    "tests.support.radicale",
    "tests.support.homeserver",
    "tests.support.real_model",
    "tests.support.temporal",
    "tests.support.world",
    "tests.support.site",  # after those that it imports
]


@pytest.fixture(autouse=True)
def _no_config_of_the_developer(monkeypatch):
    monkeypatch.delenv("NIGHTBELL_CONFIG", raising=False)


def _without_skips(report):
    if report.skipped and os.environ.get("NIGHTBELL_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"NIGHTBELL_NO_SKIPS allows no skip or expected failure: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _without_skips((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _without_skips((yield))
