-- What belongs to a job, or is listed, leaves `facts` for a table of its own.

CREATE TABLE private_jobs (job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE) WITHOUT ROWID;
-- A damaged mark counts as set.
INSERT INTO private_jobs SELECT subject FROM facts
WHERE name = 'private' AND value != 'false' AND subject IN (SELECT id FROM jobs);

-- Any other damaged fact is left out: by this, or by OR IGNORE where it lacks a field.
DELETE FROM facts WHERE NOT json_valid(value) AND name IN (
    'memory', 'seen', 'recipe', 'imported_pause', 'webhook_secret', 'api_token', 'person', 'outage'
);

CREATE TABLE memories (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    notes TEXT NOT NULL,
    recent TEXT NOT NULL
);
-- json_extract would end the notes at a NUL.
UPDATE facts SET value = replace(replace(value, '\\', '\u005c'), '\u0000', '') WHERE name = 'memory';
INSERT OR IGNORE INTO memories SELECT subject, json_extract(value, '$.notes'), json_extract(value, '$.recent')
FROM facts WHERE name = 'memory' AND subject IN (SELECT id FROM jobs);

CREATE TABLE watch_states (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    source TEXT NOT NULL,
    value TEXT NOT NULL
);
INSERT OR IGNORE INTO watch_states SELECT subject, json_extract(value, '$.source'), json_extract(value, '$.value')
FROM facts WHERE name = 'seen' AND subject IN (SELECT id FROM jobs);

CREATE TABLE recipe_origins (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    recipe TEXT NOT NULL,
    digest TEXT NOT NULL
) WITHOUT ROWID;
INSERT OR IGNORE INTO recipe_origins SELECT subject, json_extract(value, '$.recipe'), json_extract(value, '$.digest')
FROM facts WHERE name = 'recipe' AND subject IN (SELECT id FROM jobs);

CREATE TABLE imported_pauses (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    version INTEGER NOT NULL,
    edited INTEGER NOT NULL,
    before TEXT,
    after TEXT
) WITHOUT ROWID;
INSERT OR IGNORE INTO imported_pauses
SELECT subject, json_extract(value, '$.version'), json_extract(value, '$.edited'),
    json_extract(value, '$.before'), json_extract(value, '$.after')
FROM facts WHERE name = 'imported_pause' AND subject IN (SELECT id FROM jobs);

CREATE TABLE webhook_secrets (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    secret TEXT NOT NULL
) WITHOUT ROWID;
INSERT OR IGNORE INTO webhook_secrets SELECT subject, json_extract(value, '$')
FROM facts WHERE name = 'webhook_secret' AND subject IN (SELECT id FROM jobs);

CREATE TABLE api_tokens (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    workspaces TEXT,
    made_at REAL NOT NULL,
    writes INTEGER NOT NULL
) WITHOUT ROWID;
-- NULL workspaces allow everything, so a token that lacks the field must not come along.
INSERT OR IGNORE INTO api_tokens
SELECT subject, json_extract(value, '$.name'), json_extract(value, '$.workspaces'),
    json_extract(value, '$.made_at'), json_extract(value, '$.writes')
FROM facts WHERE name = 'api_token'
    AND iif(json_valid(value), json_type(value, '$.workspaces'), '') IN ('array', 'null');

-- Links made before `at` no longer open the subject: a job, a run, or everything.
CREATE TABLE revoked_links (
    subject TEXT PRIMARY KEY,
    at REAL NOT NULL,
    job_id TEXT REFERENCES jobs ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX revoked_links_by_job ON revoked_links (job_id);
INSERT INTO revoked_links
SELECT subject, CAST(value AS REAL),
    coalesce((SELECT id FROM jobs WHERE id = subject), (SELECT job_id FROM runs WHERE id = subject))
FROM facts WHERE name = 'links_revoked_at';

CREATE TABLE preferences (
    user TEXT PRIMARY KEY,
    tz TEXT,
    quiet TEXT,
    checkin INTEGER,
    last_checkin REAL NOT NULL
) WITHOUT ROWID;
INSERT OR IGNORE INTO preferences
SELECT subject, json_extract(value, '$.tz'), json_extract(value, '$.quiet'),
    json_extract(value, '$.daily_line'), json_extract(value, '$.last_daily_line')
FROM facts WHERE name = 'person';

CREATE TABLE outages (
    endpoint TEXT PRIMARY KEY,
    route TEXT NOT NULL,
    pool TEXT NOT NULL,
    model TEXT,
    pin TEXT,
    reason TEXT NOT NULL,
    since REAL NOT NULL,
    told TEXT NOT NULL,
    on_trial INTEGER NOT NULL,
    trials INTEGER NOT NULL
) WITHOUT ROWID;
INSERT OR IGNORE INTO outages
SELECT subject, json_extract(value, '$.route'), json_extract(value, '$.pool'), json_extract(value, '$.model'),
    json_extract(value, '$.pin'), json_extract(value, '$.reason'), json_extract(value, '$.since'),
    json_extract(value, '$.told'), json_extract(value, '$.on_trial'), json_extract(value, '$.trials')
FROM facts WHERE name = 'outage';

DELETE FROM facts WHERE name IN (
    'private', 'memory', 'seen', 'recipe', 'imported_pause', 'webhook_secret', 'api_token', 'links_revoked_at',
    'person', 'outage'
);
DROP INDEX facts_by_subject;

-- A run's reason becomes a code and its detail. An old sentence stands as it was written, unless it names a wait.
ALTER TABLE runs RENAME COLUMN reason TO detail;
ALTER TABLE runs ADD COLUMN why TEXT NOT NULL DEFAULT '';
UPDATE runs SET why = 'reported' WHERE detail != '';
CREATE TEMP TABLE waits (code TEXT, sentence TEXT PRIMARY KEY);
INSERT INTO waits VALUES
    ('own_run', 'its previous run is still going'),
    ('job_off', 'the job is not active'),
    ('outage', 'its model endpoint is down'),
    ('no_worker', 'its pool has no worker'),
    ('disk', 'the disk is full'),
    ('gauge', 'the model server''s queue is being read'),
    ('all_slots', 'all slots are taken by other runs'),
    ('class_slots', 'other runs take all the slots of its class'),
    ('pool_slots', 'other runs take all the slots of its pool'),
    ('watch_slots', 'other watches are being read'),
    ('hour_tokens', 'the token budget for the hour is spent'),
    ('day_tokens', 'the token budget for the day is spent'),
    ('server_busy', 'the model server is busy with other people''s requests');
UPDATE runs SET why = (SELECT code FROM waits WHERE sentence = detail), detail = ''
WHERE status IN ('queued', 'skipped') AND detail IN (SELECT sentence FROM waits);
DROP TABLE waits;

ALTER TABLE messages ADD COLUMN recovery INTEGER NOT NULL DEFAULT FALSE;
UPDATE messages SET recovery = TRUE WHERE state = 'held' AND purpose = 'alert' AND body LIKE '✅%';

-- What a run read, and what of its report could not be confirmed.
ALTER TABLE runs ADD COLUMN sources TEXT NOT NULL DEFAULT '[]';
ALTER TABLE runs ADD COLUMN unverified TEXT NOT NULL DEFAULT '[]';
ALTER TABLE messages ADD COLUMN unconfirmed INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE jobs ADD COLUMN alerted_of_task INTEGER NOT NULL DEFAULT FALSE;

CREATE TABLE plans (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    version INTEGER NOT NULL,
    pin TEXT,
    task TEXT NOT NULL,
    plan TEXT NOT NULL
);

ALTER TABLE jobs ADD COLUMN standby TEXT;
UPDATE jobs SET standby = '{"state": "active"}'
WHERE state = 'broken' AND (reason LIKE 'its owner, %' OR reason LIKE 'it runs commands, and its owner %');
ALTER TABLE messages ADD COLUMN choices TEXT NOT NULL DEFAULT '[]';

-- What a webhook sent, for as long as its fire is live: an edit fills the new task in from it.
CREATE TABLE payloads (fire TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE, text TEXT NOT NULL);

ALTER TABLE jobs ADD COLUMN flaps TEXT;
ALTER TABLE messages ADD COLUMN bundled_jobs TEXT NOT NULL DEFAULT '[]';
ALTER TABLE jobs ADD COLUMN nag TEXT;

ALTER TABLE outages ADD COLUMN whole INTEGER NOT NULL DEFAULT TRUE;
ALTER TABLE jobs ADD COLUMN unlisted INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE jobs ADD COLUMN lessons TEXT NOT NULL DEFAULT '[]';
CREATE TABLE standing_approvals (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    version INTEGER NOT NULL,
    folder TEXT,
    calls TEXT NOT NULL
);

ALTER TABLE plans ADD COLUMN learnt TEXT NOT NULL DEFAULT '{}';
ALTER TABLE memories ADD COLUMN told TEXT NOT NULL DEFAULT '[]';
-- `cost` is in dollars, for the tokens whose price was known. Of earlier ones it was not.
ALTER TABLE runs ADD COLUMN priced_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN cost REAL NOT NULL DEFAULT 0;
ALTER TABLE usage ADD COLUMN priced_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE usage ADD COLUMN cost REAL NOT NULL DEFAULT 0;
ALTER TABLE spending ADD COLUMN cost REAL NOT NULL DEFAULT 0;

-- What a reminder that follows calendars knows of them, and what it has rung for.
CREATE TABLE agendas (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    read_for TEXT NOT NULL,
    events TEXT NOT NULL,
    tried_at REAL NOT NULL,
    failing_since REAL,
    since REAL,
    told TEXT NOT NULL
);
CREATE INDEX jobs_on_calendars ON jobs (id) WHERE schedule = '{"kind":"on_calendar"}';
ALTER TABLE runs ADD COLUMN files TEXT NOT NULL DEFAULT '[]';
ALTER TABLE messages ADD COLUMN files TEXT NOT NULL DEFAULT '[]';
ALTER TABLE messages ADD COLUMN draft TEXT;

CREATE TABLE watch_numbers (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    source TEXT NOT NULL,
    changes TEXT NOT NULL
);

-- The sums of `usage`, since a cap on money reads its month at each step of the tick.
CREATE TABLE daily_usage (
    day TEXT NOT NULL,
    owner TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    priced_tokens INTEGER NOT NULL,
    cost REAL NOT NULL,
    PRIMARY KEY (day, owner)
) WITHOUT ROWID;
INSERT INTO daily_usage SELECT day, owner, sum(tokens_in + tokens_out), 0, 0 FROM usage GROUP BY day, owner;
CREATE TRIGGER sum_new_usage AFTER INSERT ON usage BEGIN
    INSERT INTO daily_usage VALUES (new.day, new.owner, new.tokens_in + new.tokens_out, new.priced_tokens, new.cost)
    ON CONFLICT (day, owner) DO UPDATE SET tokens = tokens + excluded.tokens,
        priced_tokens = priced_tokens + excluded.priced_tokens, cost = cost + excluded.cost;
END;
CREATE TRIGGER sum_more_usage AFTER UPDATE ON usage BEGIN
    UPDATE daily_usage SET tokens = tokens + new.tokens_in + new.tokens_out - old.tokens_in - old.tokens_out,
        priced_tokens = priced_tokens + new.priced_tokens - old.priced_tokens, cost = cost + (new.cost - old.cost)
    WHERE day = new.day AND owner = new.owner;
END;
CREATE INDEX usage_with_cost ON usage (job_id) WHERE cost > 0;
