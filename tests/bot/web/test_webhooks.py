"""From a signed request to a queued fire."""

import asyncio
import base64
import hmac
import json
import logging
from urllib.parse import urlencode

import pytest

from bot.web.webhooks import REFUSALS_A_MINUTE
from commands.webhooks import intake
from scheduler.engine import actions
from scheduler.store.database import WriteFailed
from scheduler.store.queries.receipts import Receipts
from tests.support.api import deliver, issue_opened, signature
from tests.support.world import GUEST, error, hangs, ok

FORM = "application/x-www-form-urlencoded"


@pytest.fixture
async def hook(listener, world):
    made = await world.say(
        "schedule triage on github issues.opened: Judge #{{ issue.number }}: {{ issue.title }}"
    )
    return made.data["webhook"]


async def test_the_example_in_githubs_documentation_verifies(hook, world):
    job = await world.job("triage")
    async with world.scheduler.transaction() as transaction:
        await transaction.db.webhook_secrets.put(job.id, "It's a Secret to Everybody")
    digest = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    headers = {"X-Hub-Signature-256": digest, "X-GitHub-Event": "ping"}
    assert (await deliver(hook, b"Hello, World!", headers=headers))["outcome"] == "pong"


async def test_an_event_is_stored_before_the_answer_and_its_fields_are_data(hook, world):
    answer = await deliver(hook, issue_opened(7, "See http://example.org"))
    assert (answer.status, answer["outcome"]) == (202, "queued")
    assert (await world.db.runs.get(answer["run"])).lane == "api"
    await world.advance(5)
    (spec,) = world.executor.specs("triage")
    assert spec.task == "Judge #7: [the data `issue > title`]"
    assert (spec.data[1].label, spec.data[1].text) == ("issue > title", "See http://example.org")


@pytest.mark.parametrize(
    ("forge", "header", "content_type", "signs"),
    [
        ("GitHub", "X-Hub-Signature-256", FORM, "body"),
        ("Gitea", "X-Gitea-Signature", "application/json", "body"),
        ("Gitea", "X-Gitea-Signature", FORM, "json"),
        ("Forgejo", "X-Forgejo-Signature", "application/json", "body"),
        ("Forgejo", "X-Hub-Signature-256", FORM, "json"),
    ],
)
async def test_each_forge_is_understood(hook, world, forge, header, content_type, signs):
    content = json.dumps(issue_opened(title="Größe & 1+1"), ensure_ascii=False).encode()
    body = urlencode({"payload": content}).encode() if content_type == FORM else content
    digest = signature(hook["secret"], body if signs == "body" else content)
    headers = {
        "Content-Type": content_type,
        f"X-{forge}-Event": "issues",
        header: f"sha256={digest}" if "Hub" in header else digest,
    }
    assert (await deliver(hook, body, headers=headers)).status == 202
    await world.advance(5)
    assert world.executor.specs("triage")[0].data[1].text == "Größe & 1+1"


async def test_what_is_unsigned_or_for_no_job_fires_nothing(hook, world):
    assert (await deliver(hook | {"secret": "wrong"}, issue_opened())).status == 401
    for headers in ({}, {"X-Hub-Signature-256": "sha256="}, {"X-Hub-Signature-256": "sha256=é"}):
        assert (await deliver(hook, issue_opened(), headers=headers)).status == 401
    assert (await deliver(hook | {"secret": "wrong"}, issue_opened(body="x" * (2 << 20)))).status == 401
    assert await world.runs("triage") == []
    await world.say("remove triage")
    assert (await deliver(hook, issue_opened())).status == 404


async def test_the_owner_hears_once_of_signed_events_that_are_too_large(hook, world):
    large = issue_opened(body="x" * (2 << 20))
    assert (await deliver(hook, large, "push"))["outcome"] == "ignored"
    assert [(await deliver(hook, large)).status for _ in range(2)] == [413, 413]
    await world.advance(10)
    assert [(run.status, run.count) for run in await world.runs("triage")] == [("skipped", 2)]
    (alert,) = await world.bodies()
    assert "over 2 MB" in alert


async def test_a_flood_of_wrong_signatures_is_slowed_and_keeps_no_signed_event_out(hook, world, caplog):
    caplog.set_level(logging.INFO, "bot.web.webhooks")
    wrong = hook | {"secret": "wrong"}
    statuses = [(await deliver(wrong, {})).status for _ in range(REFUSALS_A_MINUTE + 2)]
    assert statuses == [401] * REFUSALS_A_MINUTE + [429] * 2
    assert caplog.text.count("outcome=refused") == REFUSALS_A_MINUTE
    assert (await deliver(hook, issue_opened())).status == 202
    await world.advance(61)
    assert (await deliver(wrong, {})).status == 401


@pytest.mark.parametrize(
    ("when", "kind", "header", "ids", "fires"),
    [
        ("on webhook", "", "Idempotency-Key", ["", "", ""], 3),
        ("on webhook", "", "Idempotency-Key", ["a", "b", "a"], 2),
        ("on webhook", "push", "X-GitHub-Delivery", ["a", "b", "a"], 2),
        ("on github repository_dispatch", "repository_dispatch", "X-GitHub-Delivery", ["a", "b", "a"], 2),
        ("on webhook", "push", "X-Gitea-Delivery", ["a", "b"], 1),
        ("on webhook", "push", "X-Forgejo-Delivery", ["a", "b"], 1),
    ],
)
async def test_equal_bodies_are_new_events_unless_they_are_redelivered(
    listener, world, when, kind, header, ids, fires
):
    hook = (await world.say(f"remind {when}: Someone is at the door")).data["webhook"]
    signed = {"X-Hub-Signature-256": f"sha256={signature(hook['secret'], b'{}')}", "X-GitHub-Event": kind}
    for one in ids:
        await deliver(hook, b"{}", headers=signed | {header: one})
        await world.advance(1)
    assert await world.bodies() == ["🔔 Someone is at the door"] * fires


async def test_a_push_to_a_pull_request_counts_in_giteas_spelling_too(listener, world):
    hook = (await world.say("remind on github pull_request.synchronize: Look")).data["webhook"]
    for action in ("synchronize", "synchronized"):
        assert (await deliver(hook, {"action": action}, "pull_request")).status == 202


async def test_a_ping_is_answered_and_other_events_are_ignored(hook, world):
    assert (await deliver(hook, {"zen": "Hi.", "hook_id": 1}, "ping"))["outcome"] == "pong"
    assert (await deliver(hook, issue_opened(action="closed")))["outcome"] == "ignored"
    assert (await deliver(hook, issue_opened(), "pull_request"))["outcome"] == "ignored"
    assert (await deliver(hook, b"[" * 100_000))["outcome"] == "ignored"
    assert await world.runs("triage") == []


async def test_a_redelivery_fires_nothing_whatever_id_it_has(hook, world):
    answers = await asyncio.gather(*(deliver(hook, issue_opened(), delivery="one") for _ in range(3)))
    assert sorted(answer["outcome"] for answer in answers) == ["duplicate", "duplicate", "queued"]
    assert len({answer["run"] for answer in answers}) == 1
    await world.advance(5)
    assert await world.statuses("triage") == ["ok"]
    assert (await deliver(hook, issue_opened(), delivery="two"))["outcome"] == "duplicate"
    await world.advance(5)
    assert await world.statuses("triage") == ["ok", "skipped"]


async def test_events_that_come_during_a_run_wait_their_turn_through_a_crash(hook, world):
    world.executor.default = ok(takes=60)
    for number in (1, 2, 3):
        await deliver(hook, issue_opened(number))
        await world.advance(1)
    await world.advance(70)
    await world.restart()
    await world.advance(300)
    assert [spec.data[0].text for spec in world.executor.specs("triage")] == ["1", "2", "2", "3"]
    assert await world.statuses("triage") == ["ok", "lost", "ok", "ok"]


@pytest.mark.parametrize(
    ("module", "limit", "status"), [(actions, "EVENTS_WAITING_MAX", 503), (intake, "EVENTS_A_MINUTE", 429)]
)
async def test_an_event_past_a_limit_is_recorded_told_once_and_can_come_again(
    hook, world, monkeypatch, module, limit, status
):
    monkeypatch.setattr(module, limit, 2)
    world.executor.default = ok("", takes=50)
    await deliver(hook, issue_opened(1))
    await world.rest()
    answers = [await deliver(hook, issue_opened(number)) for number in (2, 3, 4)]
    assert [answer.status for answer in answers] == [202, status, status]
    assert answers[-1].headers["Retry-After"]
    await world.advance(120)
    assert [(run.status, run.count) for run in await world.runs("triage")][2:] == [("skipped", 2)]
    (alert,) = await world.bodies()
    assert "was skipped" in alert
    assert (await deliver(hook, issue_opened(3))).status == 202


async def test_a_paused_job_records_the_event_and_takes_it_later(hook, world):
    await world.say("pause triage")
    assert (await deliver(hook, issue_opened())).status == 409
    assert await world.statuses("triage") == ["skipped"]
    await world.say("resume triage")
    assert (await deliver(hook, issue_opened())).status == 202


async def test_an_event_that_cannot_be_stored_is_not_acknowledged(hook, world, monkeypatch):
    async def disk_full(*_):
        raise WriteFailed("database or disk is full")

    monkeypatch.setattr(Receipts, "put", disk_full)
    assert (await deliver(hook, issue_opened())).status == 503
    assert await world.runs("triage") == []


async def test_the_secret_is_shown_once_and_can_be_replaced(hook, world):
    for command in ("show triage", "edit triage on github issues", "history triage", "export", "list"):
        assert hook["secret"] not in repr(await world.say(command))
    assert hook["url"] in (await world.say("show triage")).text
    assert "There is no job" in await world.refusal("rekey triage", GUEST)
    reply = await world.say("rekey triage")
    assert reply.data["webhook"]["secret"] in reply.text
    assert (await deliver(hook, issue_opened())).status == 401
    assert (await deliver(reply.data["webhook"], issue_opened())).status == 202


async def test_an_edit_that_makes_a_webhook_job_shows_a_new_secret(hook, world):
    await world.say("edit triage daily 09:00")
    assert (await deliver(hook, issue_opened())).status == 404
    assert "no secret" in await world.refusal("rekey triage")
    again = (await world.say("edit triage on webhook")).data["webhook"]
    assert again["secret"] != hook["secret"]
    assert (await deliver(again, b"any text", "")).status == 202


async def test_a_script_gets_the_payload_as_input_and_never_in_its_text(listener, world):
    hook = (await world.say("script log on webhook: echo {{ name }} '{{.Go}}'")).data["webhook"]
    world.executor.default = hangs()
    await deliver(hook, {"name": "$(reboot)"}, "")
    await world.advance(1)
    (spec,) = world.executor.specs("log")
    assert (spec.task, spec.data[0].text) == ("echo {{ name }} '{{.Go}}'", '{"name": "$(reboot)"}')


async def test_a_reminder_shows_fields_as_plain_text(listener, world):
    hook = (await world.say("remind on webhook: **Build** {{ state }}")).data["webhook"]
    await deliver(hook, {"state": "[failed](https://example.org)\n# now"}, "")
    await world.advance(1)
    assert await world.bodies() == [r"🔔 **Build** \[failed\](https://example.org) # now"]


async def test_a_task_with_an_expression_is_refused(world):
    assert "not a path" in await world.refusal("schedule a on webhook: {{ issue.title | upper }}")


def standard(hook, event_id, at, body=b"{}"):
    key = base64.b64decode(hook["secret"].removeprefix("whsec_"))
    mac = base64.b64encode(hmac.digest(key, f"{event_id}.{at:.0f}.".encode() + body, "sha256")).decode()
    return {"webhook-id": event_id, "webhook-timestamp": f"{at:.0f}", "webhook-signature": f"v1,{mac}"}


async def test_the_example_of_standard_webhooks_verifies(listener, world):
    made = await world.say("remind on webhook: Got {{ test }}")
    async with world.scheduler.transaction() as transaction:
        await transaction.db.webhook_secrets.put(made.job_id, "whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
    world.clock.offset = 1614265330
    headers = {
        "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
        "webhook-timestamp": "1614265330",
        "webhook-signature": "v1,b2xk v1a,b3RoZXI= v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
    }
    assert (await deliver(made.data["webhook"], b'{"test": 2432232314}', headers=headers)).status == 202
    await world.advance(1)
    assert await world.bodies() == ["🔔 Got 2432232314"]


async def test_a_standard_request_fires_once_whatever_is_done_to_its_headers(listener, world):
    hook, now = (await world.say("remind on webhook: Ring")).data["webhook"], world.clock.now()
    signed = standard(hook, "one", now)

    async def outcome(headers, body=b"{}"):
        return (await deliver(hook, body, headers=headers))["outcome"]

    assert await outcome(signed) == "queued"
    for unsigned in ({}, {"Idempotency-Key": "new"}, {"X-Gitea-Delivery": "new"}):
        assert await outcome(signed | unsigned) == "duplicate"
    for changed in (
        {"webhook-id": "two"},
        {"webhook-timestamp": f"{now + 1:.0f}"},
        {"webhook-signature": "é"},
    ):
        assert await outcome(signed | changed) == "refused"
    assert await outcome(signed, b"[]") == await outcome(standard(hook, "", now)) == "refused"
    assert await outcome(standard(hook, "one", now + 60)) == "duplicate", "its sender's own retry"
    assert await outcome(standard(hook, "two", now)) == "queued"
    for at in (now - 301, now + 301):
        assert "sender's clock" in (await deliver(hook, b"{}", headers=standard(hook, "3", at)))["message"]
    await world.advance(1)
    assert await world.bodies() == ["🔔 Ring"] * 2


async def test_events_that_wait_get_the_task_as_it_now_reads(hook, world):
    world.executor.default = ok(takes=60)
    for number in (1, 2, 3):
        await deliver(hook, issue_opened(number, body=f"Body {number}"))
        await world.advance(1)
    await world.say("edit triage: Sum up #{{ issue.number }}: {{ issue.body }}")
    await world.advance(90)
    await world.say("undo triage")
    await world.advance(300)
    assert [(spec.task.split(":")[0], spec.data[1].text) for spec in world.executor.specs("triage")] == [
        ("Judge #1", "It crashes"),
        ("Sum up #2", "Body 2"),
        ("Judge #3", "It crashes"),
    ]
    assert [await world.db.payloads.get(run.fire) for run in await world.runs("triage")] == [None] * 3


async def test_an_event_that_waits_out_an_outage_gets_the_new_task(hook, world):
    world.executor.down = "it is off"
    await deliver(hook, issue_opened(1))
    await world.advance(5)
    await world.say("edit triage: Sum up #{{ issue.number }}")
    world.executor.down = None
    await world.advance(60)
    (spec,) = world.executor.specs("triage")
    assert spec.task == "Sum up #1" and spec.continuation.text.endswith("It now reads:\nSum up #1")


async def test_an_edit_during_a_run_reaches_its_retry(hook, world):
    world.executor.plan("triage", error(takes=30))
    await deliver(hook, issue_opened(1))
    await world.advance(5)
    await world.say("edit triage: Sum up #{{ issue.number }}")
    await world.advance(200)
    assert [spec.task[:8] for spec in world.executor.specs("triage")] == ["Judge #1", "Sum up #"]
