"""Schemathesis against the real listener. The world's executor carries out none of the jobs that it makes."""

import asyncio
import sys
from pathlib import Path

import pytest

# The schema cannot say what a schedule or an option is, so a request that fits it may still be refused.
CHECKS = "--checks all --exclude-checks positive_data_acceptance,object_level_authorization"
CONFIG = """
[[operations]]
include-path-regex = "^/api/jobs/"
exclude-method = "DELETE"
parameters = {{ job = "known", run = "{run}" }}

[[operations]]
include-path-regex = "^/api/recipes/"
parameters = {{ recipe = "daily-digest" }}
"""


@pytest.mark.slow
async def test_no_request_gets_a_500_or_an_answer_outside_the_schema(api, world, tmp_path):
    await api.make(name="known", when="on webhook")
    run = (await api("POST", "/api/jobs/known/trigger"))["run"]
    await world.advance(5)
    # Time stands still here, so the queue would fill; its 503 has a test of its own.
    await world.say("governor queue_depth_max=0")
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(run=run["id"]))
    tester = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("schemathesis"),
        *f"run {api.url}/api/openapi.json --url {api.url} {CHECKS} --seed 1 --max-examples 20".split(),
        *("--suppress-health-check", "all", "--header", f"Authorization: Bearer {api.token}"),
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output, _ = await tester.communicate()
    print(output.decode())
    assert tester.returncode == 0
    assert len((await api("GET", "/api/jobs"))["jobs"]) > 1
