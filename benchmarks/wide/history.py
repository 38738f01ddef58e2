"""Gives a bot a past, by copying the rows of its one real job and that job's run."""

import sqlite3
import time
from contextlib import closing

from scheduler.settings import DAY
from scheduler.store.database import DATABASE_FILE

GUEST = "@guest:localhost"
DAYS = 91  # one more than is kept, so that retention has a day's work
BUSY_SHARE = 10  # a tenth of all runs are the silent ones of the job `busy`


def fill(data_dir, jobs, runs):
    """Daily agent jobs, half of them crons, with a memory and a plan each.

    None is due for two hours. One in 100 is a guest's.
    """
    now = time.time() // 60 * 60
    fire = f"({now} + 7200 + i % 1200 * 60)"
    cron = f"printf('%d %d * * *', {fire} / 60 % 60, {fire} / 3600 % 24)"
    schedule = f"""iif(i % 2, json_object('kind', 'cron', 'expression', {cron}),
        json_object('kind', 'every', 'seconds', {DAY}, 'anchor', {fire} - {DAYS * DAY} + i * 0.001))"""
    job_id = "printf('j%05d', {})".format
    name, owner = "iif(i, 'job-' || i, 'busy')", f"iif(i % 100 = 1, '{GUEST}', owner)"
    then = f"({now} - {DAYS * DAY}.0 * ({runs} - i) / {runs})"
    busy = f"i % {BUSY_SHARE} = 0"
    run_id = "printf('%08x', i * 2654435761 % 4294967296)"  # as scattered as real ones
    its_job = job_id(f"iif({busy}, 0, 1 + (i - i / {BUSY_SHARE}) % {jobs - 1})")
    with closing(sqlite3.connect(data_dir / DATABASE_FILE)) as db:
        db.execute("PRAGMA cache_size = -1000000")

        def copy(table, count, **changes):
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})") if row[1] != "seq"]
            db.execute(f"""WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {count})
                INSERT INTO {table} ({", ".join(columns)})
                SELECT {", ".join(changes.get(column, column) for column in columns)}
                FROM n, (SELECT * FROM {table} LIMIT 1)""")

        copy(
            "jobs",
            jobs,
            id=job_id("i"),
            name=name,
            owner=owner,
            removed_at="NULL",
            schedule=schedule,
            next_fire=fire,
            wake_at=fire,
            created_at=f"{now - DAYS * DAY} + i",
        )
        copy("versions", jobs, job_id=job_id("i"), definition=f"json_set(definition, '$.name', {name})")
        for table in ("memories", "plans"):
            copy(table, jobs, job_id=job_id("i"))
        copy(
            "runs",
            runs,
            id=run_id,
            fire=run_id,
            job_id=its_job,
            silent=busy,
            **dict.fromkeys(("due_at", "created_at", "started_at", "finished_at"), then),
        )
        copy("messages", runs, id="printf('%024x', i)", job_id=its_job, run_id=run_id, created_at=then)
        db.execute("""INSERT INTO usage SELECT date(finished_at, 'unixepoch'), job_id, name, owner, count(*),
            sum(tokens_in), sum(tokens_out), sum(priced_tokens), sum(cost) FROM runs JOIN jobs ON jobs.id = job_id
            WHERE name != 'seed' GROUP BY 1, 2""")
        db.commit()
