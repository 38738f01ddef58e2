import tarfile
from types import SimpleNamespace

import pytest

from bot.backup import nightly
from bot.backup.nightly import NightlyBackups
from bot.config.schema import Config
from tests.support.world import DAY, HOUR


async def after(world, backups, seconds):
    await world.advance(seconds)
    await backups.make_if_due()


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
async def backups(world, tmp_path):
    backups = NightlyBackups(world.scheduler, tmp_path / "backups", keep=2)
    await backups.make_if_due()
    return backups


async def test_one_is_made_each_night_and_only_the_bots_own_old_ones_go(world, backups, tmp_path):
    folder = tmp_path / "backups"
    (folder / "mine.tar.gz").touch()
    (folder / ".nightly-cut-short").mkdir()
    await after(world, backups, 19 * HOUR)
    assert "none yet" in backups.health().text
    for seconds in (HOUR, HOUR, DAY):
        await after(world, backups, seconds)
    assert names(folder) == [
        "mine.tar.gz",
        "nightly-20270105T040000Z.tar.gz",
        "nightly-20270106T050000Z.tar.gz",
    ]
    await world.restart(away=3 * DAY)
    await NightlyBackups(world.scheduler, folder, keep=2).make_if_due()
    assert names(folder)[1:] == ["nightly-20270106T050000Z.tar.gz", "nightly-20270109T050000Z.tar.gz"]
    with tarfile.open(folder / names(folder)[-1]) as archive:
        assert "nightbell.db" in archive.getnames()
    assert await world.bodies() == []


async def test_a_failure_is_told_once_costs_no_backup_and_is_made_up_for(
    world, backups, tmp_path, monkeypatch
):
    await after(world, backups, DAY)
    before = names(tmp_path / "backups")
    with monkeypatch.context() as patch:
        patch.setattr(nightly, "shutil", SimpleNamespace(disk_usage=lambda _: SimpleNamespace(free=5)))
        for _ in range(3):
            await after(world, backups, DAY)
    (alert,) = await world.bodies()
    assert "backup failed" in alert and "MB free" in alert
    assert backups.health().troubled and names(tmp_path / "backups") == before
    await after(world, backups, HOUR)
    assert await world.bodies() == ["✅ The nightly backup works again."]
    assert len(names(tmp_path / "backups")) == 2


@pytest.mark.parametrize(
    ("folder", "cause"), [("unmounted/backups", "No such file"), ("data/x", "inside the data")]
)
async def test_a_folder_that_will_not_do_is_named(world, tmp_path, folder, cause):
    backups = NightlyBackups(world.scheduler, tmp_path / folder, keep=2)
    for seconds in (0, DAY):
        await after(world, backups, seconds)
    (alert,) = await world.bodies()
    assert cause in alert


@pytest.mark.parametrize("folder", [".", "data/backups", "app"])
def test_the_folder_must_be_one_of_its_own(tmp_path, folder):
    with pytest.raises(ValueError, match="one of its own"):
        Config(
            data_dir=tmp_path / "data",
            workspaces={"app": tmp_path / "app"},
            backup={"folder": tmp_path / folder},
        )
