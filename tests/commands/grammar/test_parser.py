import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from commands.grammar import COMMANDS, MAX_TASK, OPTIONS, Request, apply_options, parse, parse_when
from commands.grammar.mistake import Mistake
from runner.kinds.traits import Kind
from scheduler.model.options import Options
from scheduler.model.refusal import Refusal
from scheduler.schedules.schedule import Cron, describe, upcoming

NOW = 1_798_804_800.0


def refusal(text):
    with pytest.raises(Refusal) as caught:
        parse(text)
    return caught.value


@pytest.mark.parametrize(
    "text",
    [
        "Schedule Digest CRON 0 9 * * 1-5 TZ=europe/berlin: The news",
        "schedule digest cron 0 9 * * 1–5 tz=Europe/Berlin: The news",
        "schedule digest cron “0 9 * * 1-5” tz=„Europe/Berlin“: The news",
        "schedule 'digest' cron `0 9 * * 1-5` tz=Europe/Berlin: The news",
        r"schedule digest cron 0 9 \* \* MON-FRI tz=Europe/Berlin: The news",
        "schedule  digest weekdays 9:00 tz = Europe/Berlin : The news",
        "!schedule\u00a0digest\u00a0weekdays\u202f09:00 tz=Europe/Berlin:\u00a0The news",
        "\ufeffschedule digest\u200b weekdays ０９：００ tz=Europe/Berlin\r\nThe news\r\n",
        "schedule digest weekdays 09:00 tz=Europe/Berlin:\n\nThe news",
        "> <@b:example.org> a: b\n> more\n\nschedule digest weekdays 9:00 tz=Europe/Berlin: The news",
        "`schedule digest weekly mon, tue,wed - friday 9:00 tz=Europe/Berlin: The news`",
    ],
)
def test_a_command_as_phones_send_it_means_the_same(text):
    request = parse(text)
    assert request == Request("schedule", "digest", request.when, {"tz": "Europe/Berlin"}, body="The news")
    assert parse_when(request.when, "UTC", NOW) == Cron("0 9 * * 1-5")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("stop MU\u0308LL", Request("stop", "müll")),
        ("show हिन्दी", Request("show", "हिन्दी")),
        ("Stop digest. ", Request("stop", "digest")),
        ("stop", Request("stop")),
        ("list Dead-Letter", Request("list", words=("dead_letter",))),
        ("runs status=OK", Request("runs", options={"status": "ok"})),
        ("pause ALL for 2 Days", Request("pause", "all", words=("in 2 days",))),
        ("pause for 2d", Request("pause", words=("in 2d",))),
        ("pause a 2d", Request("pause", "a", words=("in 2d",))),
        ("pause until Monday", Request("pause", words=("monday",))),
        ("quiet 10pm to 7am", Request("quiet", words=("22:00-07:00",))),
        ("quiet 22-7", Request("quiet", words=("22:00-07:00",))),
        ("checkin at 6pm", Request("checkin", words=("18:00",))),
        ("timezone new york", Request("timezone", words=("America/New_York",))),
        ("timezone São Paulo", Request("timezone", words=("America/Sao_Paulo",))),
        ("timezone Mumbai", Request("timezone", words=("Asia/Kolkata",))),
        ("edit tomorrow at 9am", Request("edit", when="tomorrow at 9am")),
        ("edit daily tomorrow 9am", Request("edit", "daily", "tomorrow 9am")),
        ("edit morning at 8am", Request("edit", "morning", "at 8am")),
        ("edit friday weekly fri 9:00", Request("edit", "friday", "weekly fri 9:00")),
        ("memory clear", Request("memory", words=("clear",))),
        ("memory a clear", Request("memory", "a", words=("clear",))),
        ("edit every 2h", Request("edit", when="every 2h")),
        ("edit daily daily 9:00", Request("edit", "daily", "daily 9:00")),
        ("edit daily budget= name=B", Request("edit", "daily", options={"budget": "", "name": "b"})),
        ("answer: yes", Request("answer", body="yes")),
        ("Ask:Is a:b a ratio?", Request("ask", body="Is a:b a ratio?")),
        ("ask re:Invent dates", Request("ask", body="re:Invent dates")),
        ("teach news:Be brief: two lines", Request("teach", "news", body="Be brief: two lines")),
        ("Pause news!", Request("pause", "news")),
        ("list Disabled", Request("list", words=("dead_letter",))),
        ("runs status=failed", Request("runs", options={"status": "error"})),
        ("edit a steps=5, note=Mr B.", Request("edit", "a", options={"steps": "5", "note": "Mr B."})),
        ("edit a net=nas, note=“b”.", Request("edit", "a", options={"net": "nas,", "note": "b"})),
        ("quiet 22:00 – 7:00", Request("quiet", words=("22:00-07:00",))),
        ("timezone america/new york", Request("timezone", words=("America/New_York",))),
        ("import “~/My Jobs.toml”", Request("import", words=("~/My Jobs.toml",))),
        ("governor API.max_concurrent = 3", Request("governor", options={"api.max_concurrent": "3"})),
        (
            "recipe brief topic=Old Maps n=2",
            Request("recipe", "brief", options={"topic": "Old Maps", "n": "2"}),
        ),
    ],
)
def test_each_part_lands_in_its_place(text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize(
    "task", ["Check this: is it up? tz=UTC", "“A” — *b*\n\n    c: d\n> e", "x" * MAX_TASK], ids=len
)
def test_the_task_is_kept_as_typed(task):
    assert parse(f"schedule a at 2031-03-05 06:30: {task}") == Request(
        "schedule", "a", "at 2031-03-05 06:30", body=task
    )


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("url=https://shop.example/Item?ID=7&to=3", {"url": "https://shop.example/Item?ID=7&to=3"}),
        ("note=Bob's “own” job urgent=on", {"note": "Bob's “own” job", "urgent": "on"}),
        ('contains="Stock: 3 to=4"', {"contains": "Stock: 3 to=4"}),
        ("contains=‘it’s here: now’", {"contains": "it’s here: now"}),
        ("cmd=dd if=x output=3 net=on", {"cmd": "dd if=x output=3", "net": "on"}),
        ('cmd=curl -H "Accept: a" "b"', {"cmd": 'curl -H "Accept: a" "b"'}),
        ("cmd=“ls -l”", {"cmd": "ls -l"}),
        ("cmd=```echo —```", {"cmd": "echo —"}),
        ("select=a[href='x'] > b", {"select": "a[href='x'] > b"}),
        ("select=.a—b[title=“l’été — 1”]", {"select": '.a--b[title="l’été — 1"]'}),
        ("json=$[‘a’]", {"json": '$["a"]'}),
    ],
)
def test_a_value_runs_to_the_next_option_as_it_was_typed(typed, options):
    assert parse(f"watch a every 1h {typed}: x").options == options


@pytest.mark.parametrize(
    ("body", "script"),
    [("```sh\necho “a” —\nls\n```", "echo “a” —\nls"), ("`df -h`", "df -h"), ("`a` | `b`", "`a` | `b`")],
)
def test_a_script_comes_out_of_its_backticks(body, script):
    assert parse(f"script a daily 09:00: {body}").body == script


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("remind tomorow at 9am on wendesday: x", "remind tomorrow at 9am on wednesday: x"),
        ("script a daily 8am df -h", "script a daily 8am: df -h"),
        ("schedule a evry 2h: x", "schedule a every 2h: x"),
        ("schedule a cron 0 0 9 * * ?: x", "schedule a cron 0 9 * * *: x"),
        ("schedule friday at 9am: x", "schedule my-job friday at 9am: x"),
        ("schedule my job daily 08:00: x", "schedule my-job daily 08:00: x"),
        ("schedule daily 08:00: x", "schedule my-job daily 08:00: x"),
        ("schedule all daily 08:00: x", "schedule all-1 daily 08:00: x"),
        ("schedule a daily 09:00 tz=EST: x", "schedule a daily 09:00 tz=America/New_York: x"),
        ("schedule a in 1h tz=Europe/Berln: x", "schedule a in 1h tz=Europe/Berlin: x"),
        ("schedule a in 1h timout=5m: x", "schedule a in 1h timeout=5m: x"),
        ("schedule a in 1h note=b c timout=5m: x", "schedule a in 1h note=b c timeout=5m: x"),
        ("schedule a in 1h check=ls —all: x", "schedule a in 1h check=`ls --all`: x"),
        ("script a in 1h: git log —since=“1 day”", 'script a in 1h: git log --since="1 day"'),
        ("watch a every 1h url=a.example/B", "watch a every 1h url=https://a.example/B"),
        ("edit a below=1.299,50", "edit a below=1299.50"),
        ("list pasued", "list paused"),
    ],
)
def test_a_slip_is_refused_with_the_users_own_command_corrected(text, fix):
    assert refusal(text).fix == fix
    parse(fix)


@pytest.mark.parametrize(
    "text",
    [
        "remind whenever: x",
        "remind in a few minutes: x",
        "remind biweekly on monday at 9am: x",
        "remind tomorrow at 25:00: x",
        "remind february 30 at 9am: x",
        "remind monthly 32 09:00: x",
        "remind cron 30 0 9 * * ?: x",
        "remind cron 0 0 9 ? * 2: x",
        "schedule a biweekly at 9am: x",
        "schedule a in 1h budget=lots: x",
        "schedule a in 1h timeout=soon: x",
        "timezone Atlantis",
        "timezone UTC+2",
        "quiet evenings",
        "list inactive",
        "pause a for ever",
        "pause a tomorrow",
        "pause a in 2 days",
        "remove all",
    ],
)
def test_where_no_command_keeps_the_meaning_none_is_offered(text):
    assert "Try:" not in refusal(text).message


@pytest.mark.parametrize(
    ("text", "code", "says"),
    [
        ("lsit", "unknown_command", "`list`"),
        ("", "unknown_command", "`help`"),
        ("'tis no command", "unknown_command", "not a command"),
        ("when will it be done?", "invalid", "not a schedule"),
        ("stop doing that", "invalid", "does not take `that`"),
        ("status\nof the build", "invalid", "takes nothing after"),
        ("remove all", "invalid", "one at a time"),
        ("remove:news", "unknown_command", "not a command"),
        ("edit a", "invalid", "something to change"),
        ("schedule daily at 08:00: x", "invalid", "needs a name"),
        ("schedule a in 1h", "invalid", "needs its text"),
        ("schedule a in 1h steps=1 steps=2: x", "invalid", "twice"),
        ('schedule a in 1h note="b: x', "invalid", "not closed"),
        ("script a in 1h budget=5k: ls", "invalid", "not scripts"),
        ("remind in 1h: \ud800", "invalid", "not text"),
        pytest.param("remind in 1h: " + "x" * (MAX_TASK + 1), "limit", "32,000", id="task"),
        pytest.param("remind " + "a " * 400_000, "limit", "8,000", id="head"),
        pytest.param("edit a note=" + " b=" * 2000, "limit", "100 options", id="options"),
        pytest.param("import: " + "x" * 10**6, "limit", "1,000,000", id="message"),
    ],
    ids=ascii,
)
def test_what_does_not_wholly_parse_is_refused_with_its_cause(text, code, says):
    refused = refusal(text)
    assert refused.code == code
    assert says in refused.message


EXAMPLES = [example for command in COMMANDS.values() for example in command.examples]


@pytest.mark.parametrize("example", [each for each in EXAMPLES if ": " not in each and "import" not in each])
def test_a_capital_a_full_stop_and_no_break_spaces_change_nothing(example):
    assert parse(f"{example[0].upper()}{example[1:]}.".replace(" ", "\u00a0", 1)) == parse(example)


PIECES = [
    *{word for example in EXAMPLES for word in example.split()},
    *(f"{name}=" for name in OPTIONS),
    *("`", "```", '"', "“", "'", "=", ":", ": ", "\n", "*", "\\", "<b>", "[a](b)"),
    *("²", "٣", "0", "9" * 30, "-", "0.001s", "on", "after", "for"),
    *("at 2999-12-31 23:59", "at 2031-02-30 10:00+99", "31/31/31", "2999-12-31"),
]


@settings(max_examples=1000, derandomize=True, deadline=None)
@given(
    st.sampled_from(EXAMPLES),
    st.lists(
        st.tuples(
            st.integers(0, 9),
            st.integers(0, 1),
            st.sampled_from(sorted(PIECES)) | st.text(max_size=5),
            st.sampled_from(["", " "]),
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_any_text_is_understood_or_refused_and_never_becomes_markup(example, edits):
    words = [f"{word} " for word in example.split()]
    for place, replaced, piece, gap in edits:
        words[place + 1 : place + 1 + replaced] = [piece + gap]
    try:
        request = parse("".join(words))
        if request.when:
            schedule = parse_when(request.when, "Europe/Berlin", NOW)
            assert describe(schedule, "Europe/Berlin")
            assert all(fire > NOW for fire in upcoming(schedule, "Europe/Berlin", NOW, 3))
        if COMMANDS[request.command].takes("OPTION"):
            apply_options(
                Options(), request.options, COMMANDS[request.command].kind or Kind.AGENT, "UTC", NOW
            )
    except Refusal as refused:
        tokens = [each for token in MarkdownIt().parse(refused.message) for each in token.children or [token]]
        assert {token.type for token in tokens} <= {
            "paragraph_open",
            "paragraph_close",
            "text",
            "code_inline",
            "fence",
            "softbreak",  # between readings
        }
        assert not isinstance(refused, Mistake) or bool(refused.fix.strip()) == ("Try:" in refused.message)


def test_the_grammar_loads_nothing_heavy():
    probe = "import sys, commands.grammar; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout
    assert not {"pydantic", "aiohttp", "asyncio", "croniter"} & set(loaded.split())
