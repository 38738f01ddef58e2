"""Senders that cannot sign, and the API's trigger. Each request is shaped as its sender's documentation has it."""

import base64
import json
import re

import pytest
import yaml

from tests.support.api import deliver, send


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


@pytest.fixture
async def hook(listener, world):
    return (await world.say("remind on webhook auth=token name=lab: Now {{ status }}")).data["webhook"]


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("POST", lambda secret: {"Authorization": f"Bearer {secret}"}),
        ("PUT", lambda secret: {"Authorization": f"bearer  {secret}"}),
        ("POST", lambda secret: {"Authorization": basic("grafana", secret)}),
        ("POST", lambda secret: {"Authorization": basic("", secret)}),
        ("POST", lambda secret: {"X-Gitlab-Token": secret, "Authorization": basic("a", "reverse proxy")}),
    ],
)
async def test_the_secret_is_taken_in_each_form_and_nothing_else_is(hook, world, method, headers):
    async def status(secret):
        return (await send(method, hook["url"], json={"status": "firing"}, headers=headers(secret))).status

    assert [await status(each) for each in ("", "wrong", hook["secret"][:-1], "é")] == [401] * 4
    assert await status(hook["secret"]) == 202
    await world.advance(5)
    assert await world.bodies() == ["🔔 Now firing"]


async def test_a_malformed_token_is_told_the_forms_and_a_signature_still_counts(hook):
    for headers in (
        {},
        {"Authorization": "Basic é"},
        {"Authorization": "Basic /w"},
        {"Authorization": "Basic Ov8="},
    ):
        answer = await deliver(hook, {}, headers=headers)
        assert (answer.status, "Bearer SECRET" in answer["message"]) == (401, True)
    assert (await deliver(hook, {})).status == 202
    assert (await deliver(hook | {"secret": "wrong"}, {})).status == 401


async def test_a_token_counts_only_once_the_job_is_told_to_take_one(listener, world):
    made = await world.say("remind on webhook name=kuma: {{ msg }}")
    hook = made.data["webhook"]
    headers = {"Authorization": f"Bearer {hook['secret']}"}
    assert "Uptime Kuma needs a token instead: `edit kuma auth=token`" in made.text
    refused = await deliver(hook, {}, headers=headers)
    assert (refused.status, "auth=token" in refused["message"]) == (401, True)
    edited = await world.say("edit kuma auth=token")
    assert "Additional Headers" in edited.text
    assert hook["secret"] not in edited.text
    assert (await deliver(hook, {}, headers=headers)).status == 202


async def test_gitlabs_retry_is_one_event_and_a_repeated_alert_is_two(hook, world):
    gitlab = {"X-Gitlab-Token": hook["secret"], "X-Gitlab-Event": "Pipeline Hook", "Idempotency-Key": "f5e5"}
    for headers, status in ((gitlab, "failed"), ({"Authorization": f"Bearer {hook['secret']}"}, "firing")):
        for _ in range(2):
            await deliver(hook, {"status": status}, headers=headers)
            await world.advance(1)
    assert await world.bodies() == ["🔔 Now failed", "🔔 Now firing", "🔔 Now firing"]


async def test_what_the_reply_gives_to_paste_is_whole(listener, world):
    async def pasted(name):
        made = await world.say(f"remind on webhook auth=token name={name}: Look")
        assert "GitLab" not in made.text
        return made.data["webhook"], re.findall(r"```\w*\n(.*?)\n```", made.text, re.S)[1]

    hook, text = await pasted("alertmanager")
    assert yaml.safe_load(text)[0]["webhook_configs"] == [
        {"url": hook["url"], "http_config": {"authorization": {"credentials": hook["secret"]}}}
    ]
    hook, text = await pasted("uptime-kuma")
    assert (await deliver(hook, {}, headers=json.loads(text))).status == 202
    hook, text = await pasted("home-assistant")
    command = yaml.safe_load(text)["rest_command"]["nightbell"]
    assert (await send(command["method"], command["url"], headers=command["headers"])).status == 202


@pytest.mark.parametrize("when", ["daily 09:00", "on github push"])
async def test_a_token_is_refused_where_none_could_arrive(world, when):
    assert "`on webhook`" in await world.refusal(f"remind {when} auth=token: Look")


async def test_the_body_of_a_trigger_is_the_payload(api, world):
    await world.say("schedule why daily 09:00: Explain build {{ id }}: {{ log }}")
    await world.say("script keep daily 09:00: cat")
    await api("POST", "/api/jobs/why/trigger", {"id": 7, "log": "out of memory"})
    await api("POST", "/api/jobs/keep/trigger", data="plain ünicode".encode())
    await world.advance(30)
    (why,), (keep,) = world.executor.specs("why"), world.executor.specs("keep")
    assert (why.task, why.data[1].text) == ("Explain build 7: [the data `log`]", "out of memory")
    assert [each.text for each in keep.data] == ["plain ünicode"]
    assert await world.db.payloads.get(why.fire_id) is None
    await api("POST", "/api/jobs/keep/trigger", {})
    await world.advance(30)
    assert world.executor.specs("keep")[1].data == ()


async def test_a_limited_token_gives_no_payload_to_a_job_beyond_its_reach(listener, world):
    await world.say("schedule deploy daily 09:00 workspace=app secrets=GITHUB_TOKEN: Deploy")
    limited = await listener.with_token("ci", ["app"])
    assert (await limited("POST", "/api/jobs/deploy/trigger", {"say": "this"})).status == 403
    assert (await limited("POST", "/api/jobs/deploy/trigger")).status == 202
