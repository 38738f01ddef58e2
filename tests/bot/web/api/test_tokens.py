"""Who may use the API, and how far a token reaches."""

import json
from dataclasses import replace

import pytest

from bot.web.api.tokens import manage_tokens
from runner.config import Route, Sandbox
from tests.support.api import send, workspaces_config
from tests.support.programs import require


@pytest.fixture
async def limited(listener):
    return await listener.with_token("ci", ["app"], "write")


async def test_the_api_is_off_without_a_token_and_a_revoked_one_is_refused(listener, world):
    for path in ("/api", "/api/jobs", "/api/openapi.json", "/metrics"):
        assert (await listener("GET", path)).status == 404
    first, second = await listener.with_token("first"), await listener.with_token("second")
    assert (await first("GET", "/api/jobs")).status == 200
    await manage_tokens(world.core, json.dumps(["revoke", "first", []]))
    for path in ("/api/jobs", "/metrics"):
        assert [(await each("GET", path)).status for each in (listener, first, second)] == [401, 401, 200]


async def test_a_token_is_neither_stored_nor_shown_again(api, world):
    listed = await manage_tokens(world.core, json.dumps(["list", None, []]))
    assert [token["name"] for token in listed.data["tokens"]] == ["admin"]
    stored = b"".join(path.read_bytes() for path in world.settings.runner.data_dir.glob("nightbell.db*"))
    assert b"admin" in stored
    assert api.token.encode() not in stored + repr(listed).encode()


@pytest.mark.parametrize(("workspace", "cause"), [("ap", "has no `ap`"), ("host", "unconfined")])
async def test_a_token_cannot_be_limited_to_what_would_not_hold_it(listener, world, workspace, cause):
    assert cause in (await manage_tokens(world.core, json.dumps(["new", "ci", [workspace]]))).text


async def test_a_workspace_that_becomes_unconfined_is_lost_to_the_token(limited, world, tmp_path):
    await limited.make(when="daily 09:00")
    runner = workspaces_config(world, app={"path": tmp_path, "scripts_unconfined": True})
    world.scheduler.settings = replace(world.settings, runner=runner)
    assert (await limited("GET", "/api/jobs"))["jobs"] == []
    assert (await limited.make(kind="script", options={"workspace": "app"})).status == 403


async def test_its_jobs_are_in_its_workspace_with_tools_that_stay_there(limited):
    require("bwrap")
    assert (await limited.make())["job"]["options"] == {
        "workspace": "app",
        "tools": "read_file,list_files,search_files,write_file,edit_file,shell",
    }
    assert (await limited.make(kind="script", task="make test")).status == 201


async def test_by_default_it_cannot_change_the_files_that_other_jobs_run(listener):
    reader = await listener.with_token("reader", ["app"])
    assert (await reader.make())["job"]["options"]["tools"] == "read_file,list_files,search_files"
    for options in ({"tools": "write_file"}, {"tools": "shell"}, {"cmd": "ls"}, {"check": "ls"}):
        assert (await reader.make(options=options)).status == 403
    assert "`--write`" in (await reader.make(kind="script")).message


async def test_it_sees_nothing_of_other_jobs(limited, api, world):
    await world.say("schedule theirs daily 09:00 workspace=other: Private")
    private = await api.make(name="private")
    await world.say("run theirs")
    await limited.make(name="mine", when="daily 09:00")
    assert [job["name"] for job in (await limited("GET", "/api/jobs"))["jobs"]] == ["mine"]
    for name in ("theirs", "private", private["job"]["id"]):
        for method, rest in [("GET", ""), ("PUT", ""), ("DELETE", ""), ("GET", "/runs")]:
            assert (await limited(method, f"/api/jobs/{name}{rest}")).status == 404
        for action in ("trigger", "cancel", "rekey"):
            assert (await limited("POST", f"/api/jobs/{name}/{action}")).status == 404
        assert (await limited.make(when=f"after {name}")).status == 404
    assert (await limited("GET", f"/api/jobs/mine/runs/{private['run']['id']}/output")).status == 404
    assert "theirs" not in (await limited("GET", "/api/jobs/their")).message


@pytest.mark.parametrize(
    "options",
    [
        {"workspace": "other"},
        {"secrets": "GITHUB_TOKEN"},
        {"net": "on"},
        {"to": "#team:test"},
        {"priority": 1},
        {"urgent": True},
        {"hosts": "*"},
        {"given": "reminders"},
        *({"tools": tool} for tool in ("fetch", "subagent", "reminders", "+codex_run", "+read_file")),
    ],
)
async def test_it_can_give_no_job_a_way_out(limited, options):
    assert (await limited.make(options=options)).status == 403
    await limited.make(name="mine", when="daily 09:00")
    assert (await limited("PUT", "/api/jobs/mine", {"options": options})).status == 403


async def test_it_cannot_leave_by_clearing_an_option_or_by_another_kind_or_door(limited):
    await limited.make(name="mine", when="daily 09:00")
    for option in ("workspace", "tools"):
        assert (await limited("PUT", "/api/jobs/mine", {"options": {option: None}})).status == 403
    assert (await limited.make(kind="reminder")).status == 403
    assert (await limited.make(kind="watch", options={"url": "https://example.org"})).status == 403
    assert (await limited("POST", "/api/recipes/daily-digest")).status == 403
    assert [
        (await limited(method, "/api/governor", {"governor": {}})).status for method in ("GET", "PUT")
    ] == [403] * 2


async def test_it_may_time_but_not_steer_an_operators_job_that_holds_more(limited, world):
    await world.say("script deploy on webhook workspace=app secrets=GITHUB_TOKEN: make deploy")
    assert (await limited("POST", "/api/jobs/deploy/rekey")).status == 403
    assert (await limited("PUT", "/api/jobs/deploy", {"task": "env"})).status == 403
    assert (await limited("PUT", "/api/jobs/deploy", {"when": "daily 03:00", "enabled": False})).status == 200
    assert (await limited("PUT", "/api/jobs/deploy", {"when": "on webhook"})).status == 403


async def test_without_bubblewrap_it_runs_no_command(limited, world):
    runner = world.settings.runner.model_copy(update={"sandbox": Sandbox(kind="container")})
    world.scheduler.settings = replace(world.settings, runner=runner)
    assert "shell" not in (await limited.make())["job"]["options"]["tools"]
    for body in ({"kind": "script"}, {"options": {"cmd": "ls"}}, {"options": {"check": "ls"}}):
        assert (await limited.make(**body)).status == 403


async def test_it_cannot_use_a_coding_agents_login(limited, world):
    runner = world.settings.runner.model_copy(
        update={"models": {"local": Route(provider="codex", model="any")}}
    )
    world.scheduler.settings = replace(world.settings, runner=runner)
    assert "`codex` route" in (await limited.make()).message


async def test_a_token_for_the_metrics_can_do_nothing_else(listener, world):
    await world.say("schedule a daily 09:00 workspace=app: Private")
    monitor = await listener.with_token("prometheus", [])
    assert (await monitor("GET", "/metrics")).status == 200
    assert (await monitor("GET", "/api/jobs"))["jobs"] == []
    assert (await monitor.make()).status == 403


@pytest.mark.slow
async def test_the_command_line_makes_lists_and_revokes_tokens(bot_process, tmp_path):
    bot_process.configure(workspaces={"app": tmp_path})
    await bot_process.start()
    unsaid = await bot_process.cli("token", "new", "ci")
    assert (unsaid.returncode, "--workspace" in unsaid.stderr) == (1, True)
    made = await bot_process.cli("token", "new", "ci", "--workspace", "app", "--write")
    (secret,) = (word for word in made.stdout.split() if word.startswith("nb_"))

    async def status():
        return (
            await send("GET", f"{bot_process.url}/api/jobs", headers={"Authorization": f"Bearer {secret}"})
        ).status

    assert await status() == 200
    assert (await bot_process.cli("token", "list")).stdout.startswith("ci · app, with writing · made")
    assert (await bot_process.cli("token", "revoke", "ci")).returncode == 0
    assert await status() == 404
    assert secret not in bot_process.log
