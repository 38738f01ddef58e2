import shlex
from types import SimpleNamespace

import pytest

from bot.doctor import sandbox
from runner.config import Sandbox
from tests.support.programs import bubblewrap_without


async def finding_with(program, monkeypatch):
    monkeypatch.setattr("runner.sandbox.bubblewrap.program", lambda: str(program))
    (finding,) = [each async for each in sandbox.sandbox(SimpleNamespace(sandbox=Sandbox()))]
    return finding


@pytest.mark.parametrize(
    ("lacks", "status", "advice"), [("--size", "warning", "0.7"), ("--ro-bind-fd", "error", "apt update")]
)
async def test_an_old_bubblewrap(tmp_path, monkeypatch, lacks, status, advice):
    finding = await finding_with(bubblewrap_without(lacks, tmp_path), monkeypatch)
    assert finding.status == status and advice in finding.fix


@pytest.mark.parametrize("restricted", [True, False])
async def test_the_profile_is_advised_only_where_apparmor_restricts(tmp_path, monkeypatch, restricted):
    program, switch = tmp_path / "bwrap", tmp_path / "switch"
    program.write_text(
        "#!/bin/sh\necho 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1"
    )
    program.chmod(0o755)
    switch.write_text(f"{restricted:d}\n")
    monkeypatch.setattr(sandbox, "APPARMOR_SWITCH", switch)
    finding = await finding_with(program, monkeypatch)
    profiles = [shlex.split(line)[1] for line in finding.fix.splitlines() if "sudo tee" in line]
    assert finding.status == "error"
    assert [f'"{program}"' in each and "userns," in each for each in profiles] == [True] * restricted
