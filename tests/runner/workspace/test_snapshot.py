import pytest

from runner.run import Failure
from runner.workspace import snapshot
from tests.runner.runs import make_config, make_run


@pytest.fixture
def config(tmp_path):
    config = make_config(tmp_path, {"snapshot": True})
    (tmp_path / "app/a").write_text("one")
    return config


def test_a_retry_keeps_the_snapshot_from_before_the_fire(config):
    run = make_run(config)
    snapshot.take(run)
    assert snapshot.changes(run) == ""
    (run.workspace / "a").write_text("three")
    snapshot.take(run)
    assert "changed a" in snapshot.changes(run)
    assert (run.files.snapshots / run.spec.fire_id / "a").read_text() == "one"


def test_only_the_latest_are_kept_and_they_share_unchanged_files(config):
    for _ in range(snapshot.KEPT + 2):
        snapshot.take(run := make_run(config))
    assert len(list(run.files.snapshots.iterdir())) == snapshot.KEPT
    assert (run.files.snapshots / run.spec.fire_id / "a").stat().st_nlink == snapshot.KEPT


def test_a_rehearsal_takes_none(config):
    snapshot.take(run := make_run(config, rehearsal=True))
    assert not run.files.snapshots.exists()


def test_the_bots_data_is_left_out(config, tmp_path):
    config.data_dir.mkdir()
    (config.data_dir / "db").touch()
    snapshot.take(run := make_run(make_config(tmp_path, {"path": tmp_path, "snapshot": True})))
    assert [path.name for path in (run.files.snapshots / run.spec.fire_id).iterdir()] == ["app"]


def test_a_workspace_that_is_too_large_is_refused(config, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_FILES", 0)
    with pytest.raises(Failure, match="too large for a snapshot"):
        snapshot.take(make_run(config))
