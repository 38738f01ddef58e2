from prometheus_client.parser import text_string_to_metric_families

from tests.support.world import error, hangs, ok


async def test_healthz_needs_no_token_and_follows_the_bots_health(listener):
    assert (await listener("GET", "/healthz")).json == {"status": "ok"}
    listener.healthy = False
    assert (await listener("GET", "/healthz")).status == 503


async def test_the_metrics_count_what_happened_and_name_nothing(api, world):
    await world.say("script private-name every 1h workspace=app: true")
    world.executor.plan("private-name", ok(tokens=70, tokens_out=5), error())
    await world.advance(2 * 3600 + 30)
    await world.say("governor api.max_concurrent=1")
    world.executor.default = ok(takes=30)
    await api.make(), await api.make()
    world.executor.default = hangs()
    await world.advance(31)
    await api.make()
    text = (await api("GET", "/metrics")).text
    values = {
        (sample.name.removeprefix("nightbell_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert (values["runs_total", "ok"], values["runs_total", "error"]) == (2, 1)
    assert (values["tokens_total", "in"], values["tokens_total", "out"]) == (170, 5)
    assert (values["queue", "api"], values["running", "api"], values["outbox", "pending"]) == (1, 1, 3)
    assert [values["lateness_seconds_bucket", bound] for bound in ("10.0", "60.0", "+Inf")] == [3, 4, 4]
    assert round(values["lateness_seconds_sum",]) == 30
    assert "private-name" not in text
