"""Schemathesis against the real listener. The world's executor carries out none of the jobs that it makes."""

import asyncio
import sys
from pathlib import Path

import pytest

# The schema cannot say what a schedule or an option is, so a request that fits it may still be refused.
CHECKS = "--checks all --exclude-checks positive_data_acceptance,object_level_authorization"
EFFORT = "--seed 1 --max-examples 10 --phases examples,coverage,fuzzing --no-shrink"
CONFIG = """
[[operations]]
include-path-regex = "^/api/jobs/"
exclude-method = "DELETE"
parameters = {{ job = "{job}", run = "{run}" }}

[[operations]]
include-method = "DELETE"
parameters = {{ job = "spare" }}

[[operations]]
include-path-regex = "^/api/recipes/"
parameters = {{ recipe = "daily-digest" }}
"""


@pytest.mark.slow
async def test_no_request_gets_a_500_or_an_answer_outside_the_schema(api, world, tmp_path):
    await api.make(name="known", when="on webhook")
    await api.make(name="spare", when="daily 09:00")
    run = (await api("POST", "/api/jobs/known/trigger"))["run"]
    await world.advance(5)
    # Time stands still here, so the queue would fill; its 503 has a test of its own.
    await world.say("governor queue_depth_max=0")
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(job=run["job_id"], run=run["id"]))
    tester = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("schemathesis"),
        *f"run {api.url}/api/openapi.json --url {api.url} {CHECKS} {EFFORT}".split(),
        *("--suppress-health-check", "all", "--header", f"Authorization: Bearer {api.token}"),
        cwd=tmp_path,
    )
    try:
        assert await tester.wait() == 0
    finally:
        if tester.returncode is None:
            tester.kill()
    assert len((await api("GET", "/api/jobs"))["jobs"]) > 1, (
        "it made no job, or removed the one that it works on"
    )
