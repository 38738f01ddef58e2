CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    tz TEXT NOT NULL,
    owner TEXT NOT NULL,
    trusted INTEGER NOT NULL,
    room TEXT,
    via_api INTEGER NOT NULL,
    created_at REAL NOT NULL,
    version INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('active', 'paused', 'dead_letter', 'broken', 'expired', 'done')),
    reason TEXT NOT NULL,
    next_fire REAL CHECK (next_fire IS NULL OR state = 'active'),
    next_notice REAL,
    last_due REAL,
    paused_until REAL,
    paused_by_all INTEGER NOT NULL,
    removed_at REAL,
    wake_at REAL,
    follows TEXT,
    failures INTEGER NOT NULL,
    alerted_at REAL,
    starved INTEGER NOT NULL,
    digest TEXT NOT NULL,
    pin TEXT,
    drift TEXT,
    schedule TEXT NOT NULL,
    options TEXT NOT NULL,
    task TEXT NOT NULL
);
CREATE UNIQUE INDEX jobs_by_name ON jobs (name, owner) WHERE removed_at IS NULL;
CREATE INDEX jobs_removed ON jobs (name) WHERE removed_at IS NOT NULL;
CREATE INDEX jobs_by_wake ON jobs (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX jobs_by_leader ON jobs (follows) WHERE follows IS NOT NULL;
CREATE INDEX jobs_reminders ON jobs (owner, next_fire) WHERE kind = 'reminder';

-- How many jobs count toward the cap, so that making one never has to count them.
CREATE TABLE job_counts (kind TEXT PRIMARY KEY, n INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER count_new_job AFTER INSERT ON jobs
WHEN new.removed_at IS NULL AND new.state NOT IN ('expired', 'done') BEGIN
    INSERT INTO job_counts VALUES (new.kind, 1) ON CONFLICT (kind) DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER count_changed_job AFTER UPDATE OF state, removed_at ON jobs
WHEN (new.removed_at IS NULL AND new.state NOT IN ('expired', 'done'))
  != (old.removed_at IS NULL AND old.state NOT IN ('expired', 'done')) BEGIN
    INSERT INTO job_counts
    VALUES (new.kind, CASE WHEN new.removed_at IS NULL AND new.state NOT IN ('expired', 'done') THEN 1 ELSE -1 END)
    ON CONFLICT (kind) DO UPDATE SET n = n + excluded.n;
END;

CREATE TABLE versions (
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    made_at REAL NOT NULL,
    made_by TEXT NOT NULL,
    parent INTEGER,
    definition TEXT NOT NULL,
    PRIMARY KEY (job_id, number)
);

CREATE TABLE runs (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    fire TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    version INTEGER NOT NULL,
    kind TEXT NOT NULL,
    trigger TEXT NOT NULL,
    lane TEXT NOT NULL,
    priority INTEGER NOT NULL,
    route TEXT NOT NULL,
    pool TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    count INTEGER NOT NULL,
    recurring INTEGER NOT NULL,
    impatient INTEGER NOT NULL,
    due_at REAL NOT NULL,
    created_at REAL NOT NULL,
    not_before REAL,
    give_up_at REAL,
    started_at REAL,
    finished_at REAL,
    stop_requested INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    revivals INTEGER NOT NULL,
    model TEXT NOT NULL,
    tokens_in INTEGER NOT NULL,
    tokens_out INTEGER NOT NULL,
    silent INTEGER NOT NULL,
    asking INTEGER NOT NULL,
    summary TEXT NOT NULL,
    question TEXT,
    carry TEXT NOT NULL,
    CHECK ((finished_at IS NULL) = (status IN ('queued', 'running'))),
    CHECK (status != 'running' OR started_at IS NOT NULL),
    CHECK (NOT asking OR status = 'needs_human')
);
-- Single flight: whatever the code does, a job cannot have two runs going, nor a fire two live attempts.
CREATE UNIQUE INDEX one_running_run_a_job ON runs (job_id) WHERE status = 'running';
CREATE UNIQUE INDEX one_live_run_a_fire ON runs (job_id, fire) WHERE finished_at IS NULL;
CREATE INDEX runs_by_job ON runs (job_id, seq);
CREATE INDEX runs_by_status ON runs (status, seq);
CREATE INDEX runs_by_outcome ON runs (job_id, status, silent, seq) WHERE finished_at IS NOT NULL;
CREATE INDEX runs_by_end ON runs (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX runs_going_on ON runs (fire, seq) WHERE attempt > 1;
CREATE INDEX runs_asking ON runs (job_id) WHERE asking;
CREATE TRIGGER an_ended_run_stays_ended BEFORE UPDATE OF status ON runs
WHEN old.finished_at IS NOT NULL AND new.status != old.status BEGIN
    SELECT RAISE(ABORT, 'the run has ended');
END;

CREATE TABLE messages (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    purpose TEXT NOT NULL,
    user TEXT NOT NULL,
    room TEXT,
    named_room INTEGER NOT NULL,
    in_the_clear INTEGER NOT NULL,
    job_id TEXT,
    run_id TEXT,
    has_more INTEGER NOT NULL,
    reply_to TEXT,
    thread TEXT,
    progress INTEGER NOT NULL,
    urgent INTEGER NOT NULL,
    cause TEXT,
    state TEXT NOT NULL CHECK (state IN ('held', 'pending', 'sent', 'refused', 'kept')),
    created_at REAL NOT NULL,
    hold_until REAL CHECK (state != 'held' OR hold_until IS NOT NULL),
    tried_at REAL,
    tried_room TEXT,
    tried_device TEXT,
    error TEXT NOT NULL,
    offer TEXT,
    body TEXT NOT NULL,
    attachment TEXT
);
CREATE INDEX messages_by_state ON messages (state, seq);
CREATE INDEX messages_by_age ON messages (created_at);
CREATE INDEX messages_alerting ON messages (state, seq) WHERE purpose = 'alert';
CREATE INDEX messages_showing_progress ON messages (seq) WHERE progress;
CREATE INDEX messages_offering ON messages (user) WHERE offer IS NOT NULL;

-- The chat events that a message became, so that a reply or a reaction finds its way back.
CREATE TABLE sent_events (
    event TEXT PRIMARY KEY,
    message_id TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
    part INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX sent_events_by_message ON sent_events (message_id);

-- Chat events, webhook deliveries and API calls that have had their effect.
CREATE TABLE receipts (key TEXT PRIMARY KEY, at REAL NOT NULL, answer TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX receipts_by_age ON receipts (at);

-- Small typed values: levers, outages, a user's preferences, a job's memory.
CREATE TABLE facts (
    subject TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (name, subject)
);
CREATE INDEX facts_by_subject ON facts (subject);

-- Tokens by the minute, for the governor's rolling windows.
CREATE TABLE spending (
    minute INTEGER NOT NULL,
    lane TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    PRIMARY KEY (minute, lane)
) WITHOUT ROWID;

-- Totals by job and day in the config's zone. They outlive the job: a bill does too.
CREATE TABLE usage (
    day TEXT NOT NULL,
    job_id TEXT NOT NULL,
    job_name TEXT NOT NULL,
    owner TEXT NOT NULL,
    fires INTEGER NOT NULL,
    tokens_in INTEGER NOT NULL,
    tokens_out INTEGER NOT NULL,
    PRIMARY KEY (day, job_id)
) WITHOUT ROWID;

-- Totals for the metrics. They only grow, whatever becomes of the runs that they count.
CREATE TABLE tallies (name TEXT, label TEXT, total REAL NOT NULL DEFAULT 0, PRIMARY KEY (name, label)) WITHOUT ROWID;
INSERT INTO tallies (name, label) VALUES ('tokens', 'in'), ('tokens', 'out'), ('late', 'seconds');
INSERT INTO tallies (name, label) SELECT 'late_by_at_most', value
FROM json_each('["0.01", "0.1", "1", "10", "60", "600", "3600", "1e999"]');
CREATE TRIGGER tally_skipped_run AFTER INSERT ON runs WHEN new.finished_at IS NOT NULL BEGIN
    INSERT INTO tallies VALUES ('ended', new.status, 1) ON CONFLICT (name, label) DO UPDATE SET total = total + 1;
END;
CREATE TRIGGER tally_ended_run AFTER UPDATE OF finished_at ON runs
WHEN old.finished_at IS NULL AND new.finished_at IS NOT NULL BEGIN
    INSERT INTO tallies VALUES ('ended', new.status, 1) ON CONFLICT (name, label) DO UPDATE SET total = total + 1;
    UPDATE tallies SET total = total + iif(label = 'in', new.tokens_in, new.tokens_out) WHERE name = 'tokens';
END;
CREATE TRIGGER tally_lateness AFTER UPDATE OF started_at ON runs
WHEN old.started_at IS NULL AND new.started_at IS NOT NULL AND new.attempt = 1 BEGIN
    UPDATE tallies SET total = total + max(0, new.started_at - new.due_at) WHERE name = 'late';
    UPDATE tallies SET total = total + 1
    WHERE name = 'late_by_at_most' AND new.started_at - new.due_at <= CAST(label AS REAL);
END;
