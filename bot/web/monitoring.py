"""Prometheus's metrics. They are totals: they name no job, user or workspace."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from scheduler.model.message import Delivery
from scheduler.model.run import Lane
from scheduler.model.states import LIVE, JobState, Status
from scheduler.store.database import Database


@dataclass
class _Snapshot(Collector):
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


async def metrics(db: Database, healthy: Callable[[], bool]) -> web.Response:
    up = GaugeMetricFamily("nightbell_healthy", "Whether the scheduler and Matrix both work.", int(healthy()))
    snapshot = _Snapshot([up, *_totals(await db.usage.tallies()), *await _levels(db)])
    return web.Response(body=generate_latest(snapshot), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})


def _totals(tallies: Mapping[str, Mapping[str, float]]) -> Iterator[Metric]:
    runs = CounterMetricFamily("nightbell_runs", "Runs that have ended.", labels=["status"])
    for status in sorted(set(Status) - LIVE):
        runs.add_metric([status], tallies["ended"].get(status, 0))
    yield runs
    tokens = CounterMetricFamily("nightbell_tokens", "Tokens of those runs.", labels=["direction"])
    for direction, total in tallies["tokens"].items():
        tokens.add_metric([direction], total)
    yield tokens
    buckets = sorted((float(bound), count) for bound, count in tallies["late_by_at_most"].items())
    yield HistogramMetricFamily(
        "nightbell_lateness_seconds",
        "From when a fire was due until its run was started.",
        buckets=[(floatToGoString(bound), count) for bound, count in buckets],  # type: ignore[no-untyped-call]
        sum_value=tallies["late"]["seconds"],
    )


async def _levels(db: Database) -> list[Metric]:
    live = Counter((ticket.lane, ticket.status) for ticket in await db.runs.tickets())
    jobs, outbox = await db.jobs.states(None), await db.messages.backlog()
    undelivered = (Delivery.HELD, Delivery.PENDING, Delivery.REFUSED)
    return [
        _gauge("queue", "Runs that wait.", "class", {lane: live[lane, Status.QUEUED] for lane in Lane}),
        _gauge("running", "Runs going now.", "class", {lane: live[lane, Status.RUNNING] for lane in Lane}),
        _gauge("jobs", "Jobs.", "state", {state: jobs.get(state, 0) for state in JobState}),
        _gauge(
            "outbox",
            "Messages not delivered.",
            "state",
            {state: outbox.get(state, 0) for state in undelivered},
        ),
    ]


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, int]) -> Metric:
    gauge = GaugeMetricFamily(f"nightbell_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
