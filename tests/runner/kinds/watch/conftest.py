import pytest

from runner.kinds.watch import look
from tests.runner.kinds.watch.watching import Watch
from tests.runner.web.website import run_of, site, spec_of

__all__ = ["site"]


@pytest.fixture
def watching(site, tmp_path, monkeypatch):
    monkeypatch.setattr(look, "PAUSE_SECONDS", 0)
    return lambda **options: Watch(site, run_of(tmp_path, spec_of(**{"url": site.url()} | options)))
