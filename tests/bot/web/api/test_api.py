"""What a program can do over HTTP."""

import asyncio
from dataclasses import replace

import pytest

from runner.spec import Plan
from tests.support.world import DAY, error, hangs, ok


async def test_a_job_is_made_read_changed_and_removed(api, world):
    made = await api.make(name="Digest", when="daily 09:00", tz="europe/berlin", options={"steps": 5})
    job = made["job"]
    assert (made.status, job["name"], job["tz"]) == (201, "digest", "Europe/Berlin")
    assert job["next_fire"] == "2027-01-05T08:00:00Z"
    assert (await api("GET", "/api/jobs"))["jobs"] == [job] == [(await world.say("show digest")).data["job"]]

    changed = await api("PUT", f"/api/jobs/{job['id']}", {"name": "news", "options": {"memory": False}})
    assert changed["job"] == job | {"name": "news", "version": 2, "options": {"steps": "5", "memory": "off"}}
    assert (await api("PUT", "/api/jobs/news", {"options": {"steps": None}}))["job"]["options"] == {
        "memory": "off"
    }
    assert (await api("DELETE", "/api/jobs/news")).status == 200
    assert (await api("GET", f"/api/jobs/{job['id']}")).status == 404


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"name": "two words"}, "is not a name"),
        ({"options": {"name": "all"}}, "keyword"),
        ({"tz": "Europe/Berln"}, "Europe/Berlin"),
        ({"when": "dayly at 8am"}, "daily at 8am"),
        ({"when": "every 5s"}, "too often"),
        ({"task": " \n"}, "`task` is missing"),
        ({"task": "x" * 32_001}, "32000"),
        ({"task": "a\0b"}, "`task`"),
        ({"task": "\ud800"}, "Invalid JSON"),
        ({"options": {"timout": "1m"}}, "timeout=1m"),
        ({"options": {"url": "https://example.org"}}, "is for watches"),
        ({"options": {"workspace": "ap"}}, "workspace=app"),
        ({"kind": "script", "task": "echo “hi”"}, "keyboard"),
        ({"schedule": "daily 09:00"}, "`schedule`"),
    ],
)
async def test_json_gets_the_checks_that_typed_text_gets(api, body, cause):
    answer = await api.make(**body)
    assert answer.status == 400
    assert cause in answer.message
    assert (await api("GET", "/api/jobs"))["jobs"] == []


async def test_malformed_requests_get_json_that_says_why(api):
    assert (await api("POST", "/api/jobs", data=b"{")).status == 400
    assert (await api("POST", "/api/jobs", data=b"[" * 100_000)).status == 400
    assert (await api("POST", "/api/jobs", data=b" " * 1_048_577)).status == 413
    assert (await api("GET", "/api/jobs/all")).status == 404
    assert "openapi.json" in (await api("GET", "/api/nothing")).message
    wrong = await api("PATCH", "/api/jobs")
    assert (wrong.status, wrong.headers["Allow"]) == (405, "GET, POST")


async def test_a_put_has_all_of_its_effect_or_none(api, world):
    before = (await api.make(name="a", when="daily 09:00"))["job"]
    world.executor.serves = "Qwen3-32B"
    change = {"task": "New", "enabled": False, "repin": True}
    assert (await api("PUT", "/api/jobs/a", change | {"when": "never"})).status == 400
    assert (await api("GET", "/api/jobs/a"))["job"] == before

    job = (await api("PUT", "/api/jobs/a", change))["job"]
    assert (job["task"], job["state"], job["model"]) == ("New", "paused", "Qwen3-32B")


async def test_enabled_resumes_a_paused_job_and_revives_a_disabled_one(api, world):
    await api.make(name="a", when="daily 09:00", options={"retries": 0})
    world.executor.plan("a", error())
    await world.advance(DAY)
    assert (await api("GET", "/api/jobs?state=dead_letter"))["jobs"][0]["name"] == "a"
    for enabled, state in [(False, "dead_letter"), (True, "active"), (False, "paused"), (True, "active")]:
        assert (await api("PUT", "/api/jobs/a", {"enabled": enabled}))["job"]["state"] == state


async def test_trigger_is_governed_and_refused_in_flight_and_cancel_stops_it(api, world):
    await api.make(name="a", when="daily 09:00")
    world.executor.plan("a", hangs())
    started = await api("POST", "/api/jobs/a/trigger")
    assert (started.status, started["run"]["lane"]) == (202, "api")
    assert (await api("POST", "/api/jobs/a/trigger")).status == 409
    stopped = await api("POST", "/api/jobs/a/cancel")
    assert (stopped["run"]["id"], stopped["run"]["status"]) == (started["run"]["id"], "cancelled")
    assert stopped["job"]["next_fire"] == "2027-01-04T09:00:00Z"
    assert (await api("POST", "/api/jobs/a/cancel")).status == 409


async def test_a_one_shot_runs_at_once_in_the_api_class_and_can_be_triggered_again(api, world):
    world.executor.default = ok("# The answer\n\nIn full.")
    made = await api.make(task="Count the stars")
    assert (made["job"]["name"], made["run"]["lane"], made["run"]["trigger"]) == (
        "count-the-stars",
        "api",
        "api",
    )
    await world.advance(5)
    output = await api("GET", f"/api/jobs/{made['job']['id']}/runs/{made['run']['id']}/output")
    assert (output["run"]["status"], output["report"]) == ("ok", "# The answer\n\nIn full.")
    await api("POST", "/api/jobs/count-the-stars/trigger")
    await world.advance(5)
    assert await world.statuses("count-the-stars") == ["ok", "ok"]


async def test_one_shots_queue_to_the_lever_and_then_get_503(api, world):
    assert (await api("PUT", "/api/governor", {"governor": {"queue_depth_max": 3}})).status == 200
    world.executor.default = ok(takes=60)
    answers = [await api.make() for _ in range(6)]
    assert [answer.status for answer in answers] == [201] * 5 + [503]  # two run, and three wait
    assert int(answers[-1].headers["Retry-After"]) > 0
    assert len((await api("GET", "/api/jobs"))["jobs"]) == 5
    assert (await api.make(when="in 2s")).status == 503
    assert (await api.make(when="in 2h")).status == 201
    await world.advance(61)
    assert (await api.make()).status == 201


async def test_past_the_job_cap_it_is_409(api, world):
    world.scheduler.settings = replace(world.settings, max_jobs=2)
    for _ in range(2):
        assert (await api.make(when="daily 09:00")).status == 201
    assert (await api.make(when="daily 09:00")).status == 409


async def test_an_idempotency_key_has_one_effect_even_for_requests_that_race(api):
    body = {"task": "Once", "name": "once"}
    answers = await asyncio.gather(*(api("POST", "/api/jobs", body, key="k") for _ in range(4)))
    assert {(answer.status, answer.text) for answer in answers} == {(201, answers[0].text)}
    assert len((await api("GET", "/api/jobs"))["jobs"]) == 1
    assert "another request" in (await api("POST", "/api/jobs", {"task": "Other"}, key="k")).message
    other = await api.with_token("other")
    assert (await other("POST", "/api/jobs", {"task": "Other"}, key="k")).status == 201


async def test_a_refusal_does_not_use_up_a_key_and_a_repeat_shows_no_secret(api):
    assert (await api("POST", "/api/jobs", {}, key="k")).status == 400
    body = {"task": "Hooked", "when": "on webhook"}
    first, again = [await api("POST", "/api/jobs", body, key="k") for _ in range(2)]
    assert first["webhook"]["secret"]
    assert again.json == first.json | {"webhook": None}


async def test_runs_come_in_pages_and_by_status(api, world):
    await api.make(name="a", when="every 1h", kind="script")
    await api.make(name="b", when="every 1h", kind="script")
    world.executor.plan("a", ok(), error(), ok(), error(), ok())
    await world.advance(5 * 3600 + 30)
    ids, query = [], "limit=2"
    while query:
        page = await api("GET", f"/api/jobs/a/runs?{query}")
        ids += [run["id"] for run in page["runs"]]
        query = page["next"] and f"limit=2&before={page['next']}"
    assert ids == [run.id for run in reversed(await world.runs("a"))]
    errors = await api("GET", "/api/jobs/a/runs?status=error&limit=2")
    assert ([run["id"] for run in errors["runs"]], errors["next"]) == ([ids[1], ids[3]], None)
    assert (await api("GET", f"/api/jobs/b/runs/{ids[0]}/output")).status == 404
    assert (await api("GET", "/api/jobs/a/runs?limit=0")).status == 400


async def test_the_levers_are_those_of_the_chat(api, world):
    levers = {"max_concurrent": 1, "defer_when_interactive": True, "tokens_per_day": "50k"}
    await api("PUT", "/api/governor", {"governor": levers})
    shown = (await api("GET", "/api/governor"))["governor"]
    assert shown == (await world.say("governor")).data["governor"]
    assert [shown[name] for name in levers] == [1, True, 50_000]
    assert (await api("PUT", "/api/governor", {"governor": {"max_concurrent": 0}})).status == 400


async def test_a_recipe_is_enabled_with_its_fields(api):
    assert "`workspace`" in (await api("POST", "/api/recipes/standup-from-git")).message
    made = await api("POST", "/api/recipes/standup-from-git", {"fields": {"workspace": "app"}})
    assert (made.status, made["jobs"]) == (201, [made["job"]])
    listed = {recipe["id"]: recipe for recipe in (await api("GET", "/api/recipes"))["recipes"]}
    assert listed["standup-from-git"]["enabled"] == 1
    assert listed["standup-from-git"]["fields"]["workspace"]["default"] is None


async def test_a_run_tells_what_it_read_and_could_not_confirm_and_a_job_its_plan(api, world):
    await api.make(name="ferry", when="daily 09:00")
    assert (await api("GET", "/api/jobs/ferry"))["plan"] is None
    world.executor.default = ok(sources=("a.md",), unverified=("14:35",), plan=Plan(quiet=True))
    queued = (await api("POST", "/api/jobs/ferry/trigger"))["run"]
    assert queued["sources"] == queued["unverified"] == []
    await world.advance(10)
    shown = await api("GET", "/api/jobs/ferry")
    assert shown["plan"]["quiet"]
    output = await api("GET", f"/api/jobs/ferry/runs/{queued['id']}/output")
    for run in (shown["run"], output["run"], *(await api("GET", "/api/jobs/ferry/runs"))["runs"]):
        assert (run["status"], run["sources"], run["unverified"]) == ("ok", ["a.md"], ["14:35"])
    schemas = (await api("GET", "/api/openapi.json"))["components"]["schemas"]
    assert {"sources", "unverified"} <= set(schemas["RunView"]["required"])
