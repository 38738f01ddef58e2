"""Runs and messages grow to millions, so no query may go through all of them."""

import inspect
import re
import sqlite3
from contextlib import closing

from scheduler.model.message import Delivery, Purpose
from scheduler.model.states import Status
from scheduler.store.database import DATABASE_FILE
from tests.support.world import HOUR

SMALL_INDEXES = "one_live_run_a_fire|one_running_run_a_job|runs_asking|messages_showing_progress"
SCAN = re.compile(rf"SCAN (runs|messages|receipts)\b(?! USING (COVERING )?INDEX ({SMALL_INDEXES}))")


async def test_no_query_scans_a_table_that_grows(world):
    await world.say("schedule a every 1h: x")
    await world.advance(HOUR + 5)
    (run,), statements = await world.runs("a"), []
    known = {"run": run, "skip": run, "status": Status.OK, "state": Delivery.KEPT, "purpose": Purpose.ALERT}
    known |= {"ids": ["x"], "job_ids": ["x"], "events": [], "reasons": {"x": "y"}}
    async with world.store.transaction() as db:
        await world.store._writer.set_trace_callback(statements.append)
        for queries in (db.runs, db.messages, db.receipts):
            for name, query in inspect.getmembers(queries, inspect.iscoroutinefunction):
                if not name.startswith("_") and query != db.runs.newest:
                    wanted = inspect.signature(query).parameters.values()
                    await query(
                        **{p.name: known.get(p.name, 1) for p in wanted if p.kind != p.VAR_POSITIONAL}
                    )
        for whose in ({"job_id": "x"}, {"owner": "x"}):
            for status in (None, Status.OK, Status.QUEUED):
                await db.runs.newest(status=status, **whose)
    with closing(sqlite3.connect(world.settings.runner.data_dir / DATABASE_FILE)) as connection:
        plans = {
            sql: [row[-1] for row in connection.execute(f"EXPLAIN QUERY PLAN {sql}")] for sql in statements
        }
    assert len(plans) > 35
    assert {sql: plan for sql, plan in plans.items() if any(map(SCAN.match, plan))} == {}
