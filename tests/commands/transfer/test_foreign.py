"""`import` of a crontab, and of other schedulers' files."""

import json
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commands.grammar import parse_name, when_text
from commands.grammar.values import as_name
from commands.transfer import reading
from scheduler.model.refusal import Refusal
from tests.commands.transfer.test_transfer import SAMPLES, exported, imported, offered
from tests.support.world import DAY, GUEST, instant

FOREIGN = ("crontab.txt", "hermes.json", "nanobot.json", "openclaw.json")


def sample(name):
    return (SAMPLES / name).read_text()


async def schedules(world):
    return {job.name: (when_text(job.schedule, job.tz), job.tz) for job in await world.db.jobs.listed()}


def output(script):
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", FOREIGN)
async def test_jobs_arrive_paused_and_a_second_import_leaves_them_alone(world, name):
    await world.react(await offered(world, sample(name)), "👍")
    await world.advance(DAY / 24)
    jobs = await world.db.jobs.listed()
    assert {job.state for job in jobs} == {"paused"}
    assert world.executor.started == []
    await world.say(f"resume {jobs[0].name}")
    await world.say(f"edit {jobs[1].name}: changed here")
    before = await world.db.jobs.listed()
    assert (await world.say(f"import\n{sample(name)}")).text.startswith("Nothing to change")
    assert await world.db.jobs.listed() == before


async def test_hermes(world):
    await world.say("timezone Europe/Berlin")
    reply = await world.say(f"import\n{sample('hermes.json')}")
    assert await schedules(world) == {
        "morning-news": ("weekdays 08:45", "Europe/Berlin"),
        "check-whether-the-shop": ("every 2h", "Europe/Berlin"),
        "passport": ("at 2031-03-05T14:00:00Z", "Europe/Berlin"),
        "disk-watchdog": ("every 30m", "Europe/Berlin"),
        "review": ("weekly fri 17:00", "Europe/Berlin"),
    }
    assert (await world.job("morning-news")).task.endswith("lobste.rs\nKeep it to five lines.")
    disk, review = await world.job("disk-watchdog"), await world.job("review")
    assert (disk.kind, disk.task) == ("script", "bash ~/.hermes/scripts/disk.sh")
    assert (review.options.cmd, review.options.notify) == ("python3 ~/.hermes/scripts/collect.py", "never")
    for said in ("from Hermes", "`ticker`", "limit of 10 runs", "its skills", "telegram", "no time zone"):
        assert said in reply.text


async def test_nanobot(world):
    result = await imported(world, sample("nanobot.json"))
    assert await schedules(world) == {
        "standup": ("weekdays 09:00", "America/Vancouver"),
        "standup-2": ("weekly fri 16:30", "UTC"),
        "drink-water": ("every 1h30m", "UTC"),
        "dentist": ("at 2031-03-05T14:00:00Z", "UTC"),
    }
    housekeeping, too_often = result["left_out"]
    assert (result["source"], "housekeeping" in housekeeping, "60 s" in too_often) == ("nanobot", True, True)


async def test_openclaw(world):
    result = await imported(world, sample("openclaw.json"))
    assert await schedules(world) == {
        "weather-brief": ("weekdays 07:15", "America/Chicago"),
        "tax-return": ("at 2031-04-01T16:00:00Z", "UTC"),
        "queue-depth": ("every 15m", "UTC"),
    }
    weather, queue = await world.job("weather-brief"), await world.job("queue-depth")
    assert (weather.options.timeout, weather.options.note) == (300, "before the school run")
    assert (queue.kind, queue.task) == ("script", "ls queue | wc -l")
    assert queue.schedule.anchor == instant("2027-01-01T08:05:00Z")
    assert result["not_carried_over"]["weather-brief"] == ("its model", "delivery to slack")
    assert result["left_out"] == ["Job 4, `last-year`: Its time has passed."]


async def test_a_crontabs_lines_do_what_cron_would_do(world):
    result = await imported(world, sample("crontab.txt"))
    backup, echo, sort = await world.db.jobs.listed()
    assert list((await schedules(world)).values()) == [
        ("weekdays 02:30", "UTC"),
        ("daily 00:00", "UTC"),
        ("cron */15 9-17 * * 1,5", "Europe/Berlin"),
    ]
    assert backup.name.startswith("backup-")
    assert output(echo.task) == "good morning, 100% sure\n"
    assert output(sort.task) == "apple\npear\n"
    assert [problem.split(",")[0].split(":")[0] for problem in result["left_out"]] == [
        "Line 4",
        "Line 10",
        "Line 11",
    ]
    assert "hunter2" not in await exported(world)


@pytest.mark.parametrize(
    ("crontab", "printed"),
    [
        ("A='$HOME `id`'\n@hourly echo \"$A\"", "$HOME `id`\n"),
        ("A=1\r\nA=2\r\n0 0 * * * echo $A # two\r\n", "2\n"),
        ("0 0 * * * cat # all%it's 5\\%%done%", "it's 5%\ndone\n"),
        ("SHELL=/bin/bash\n0 0 * * * echo ${BASH_VERSION:+bash}", "bash\n"),
        ("17 * * * *\troot    echo hi", "hi\n"),
    ],
)
def test_a_crontab_line_prints_what_it_did_under_cron(crontab, printed):
    (entry,) = reading.read(crontab).entries
    assert output(entry.task) == printed


async def test_a_guest_gets_no_script_from_any_file(world):
    assert "for operators" in await world.refusal(f"import\n{sample('crontab.txt')}", GUEST)
    await imported(world, sample("hermes.json"), GUEST)
    jobs = await world.db.jobs.listed()
    assert {(job.kind, job.options.cmd, job.trusted) for job in jobs} == {("agent", None, False)}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Dear bot,\nthis is a letter.", "I find no job"),
        ('{"jobs": [\n{,}]}', "line 2"),
        ('{"name": "package"}', "no list `jobs`"),
        ("[" * 2 + "{}]]", "I find no job"),
        ('{"jobs":' + "[" * 100_000, "nested too deeply"),
        ("0\u00a07 * * * df\u00a0-h", "Line 1: A shell would misread"),
        ('{"jobs": [3]}', "Job 1: It is not a JSON object"),
        ('[{"prompt": "x", "schedule": {"kind": "stream"}}]', "no schedule of the kind `stream`"),
        ('[{"prompt": "x", "schedule": {"kind": "every", "everyMs": NaN}}]', "schedule.everyMs"),
        ('[{"prompt": "\\ud800", "schedule": {"kind": "interval", "minutes": 5}}]', "Job 1"),
    ],
    ids=lambda value: value[:30],
)
async def test_what_is_no_job_file_is_refused_with_its_cause(world, text, said):
    assert said in await world.refusal(f"import\n{text}")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from((*FOREIGN, "jobs.toml")), st.data())
def test_a_damaged_file_is_read_or_refused(name, data):
    text = sample(name)
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.text(max_size=4) | st.sampled_from(["\n", '"', "%", "[]", "1e999"]))
    with suppress(Refusal):
        listing = reading.read(text[:start] + junk + text[start + data.draw(st.integers(0, 20)) :])
        assert len({entry.name for entry in listing.entries}) == len(listing.entries)


@pytest.mark.parametrize("name", FOREIGN[1:])
def test_a_field_of_any_other_type_costs_at_most_its_job(name):
    for job in json.loads(sample(name))["jobs"]:
        for part in (job, job["schedule"], job.get("payload", {})):
            for key, kept in part.items():
                for part[key] in (None, -1, 1e300, "", "x", [[]], {"a": []}, True):
                    listing = reading.read(json.dumps([job]))
                    assert len(listing.entries) + len(listing.problems) == 1
                part[key] = kept


@settings(derandomize=True, max_examples=60)
@given(st.text())
def test_any_title_gives_a_valid_name(title):
    assert parse_name(as_name(title)) == as_name(title)


@pytest.mark.parametrize(
    ("crontab", "tasks", "users"),
    [
        ("0 3 * * * www-data php /srv/cron.php", ["php /srv/cron.php"], ["www-data"]),
        ("@daily nobody tidy-up", ["tidy-up"], ["nobody"]),
        ("0 3 * * * ci-bot7 /opt/run\n0 4 * * * root ls", ["/opt/run", "ls"], ["ci-bot7", "root"]),
        ("# m h dom mon dow user\tcommand\n0 3 * * * ci-bot7 tidy-up", ["tidy-up"], ["ci-bot7"]),
        ("# m h  dom mon dow   command\n0 3 * * * nice /opt/run", ["nice /opt/run"], []),
        ("0 3 * * * php /srv/cron.php\n0 4 * * * sync && ls", ["php /srv/cron.php", "sync && ls"], []),
        ("0 3 * * * not-installed renew --quiet", ["not-installed renew --quiet"], []),
    ],
)
def test_a_system_crontabs_user_is_no_part_of_the_command(crontab, tasks, users):
    entries = reading.read(crontab).entries
    assert [entry.task for entry in entries] == tasks
    assert [lost for entry in entries for lost in entry.lost] == [f"running as {user}" for user in users]


@pytest.mark.parametrize("command", ["/opt/run", "cd /srv && make", "ls -l"])
def test_a_word_that_may_be_a_user_or_a_program_is_refused_with_the_cause(command):
    listing = reading.read(f"0 3 * * * ci-bot7 {command}")
    assert not listing.entries
    assert "`ci-bot7` may be a user" in listing.problems[0]
