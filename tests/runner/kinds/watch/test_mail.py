"""A watch, and a script, on a real Dovecot."""

import re

import pytest

from runner.kinds.runners import runner_of
from runner.kinds.traits import Kind
from runner.spec import EXCERPT_CHARS, Outcome
from tests.runner.runs import make_config, make_run
from tests.support.dovecot import letter
from tests.support.programs import require

pytestmark = pytest.mark.slow


@pytest.fixture
def look(inbox, tmp_path):
    config, last = make_config(tmp_path, mailboxes={"inbox": inbox.table()}), {"seen": None}

    async def look(kind=Kind.WATCH, **given):
        ending = await runner_of(kind).work(
            make_run(config, kind=kind, **{"mail": ("inbox",), **last, **given})
        )
        last["seen"] = ending.seen or last["seen"]
        return ending

    return look


async def test_it_rings_once_for_each_new_message_that_meets_its_conditions(look, inbox):
    conditions = {"contains": "invoice", "lacks": "paid", "ignore": ("spam.example",)}
    inbox.deliver(letter("Invoice 1"))
    assert (await look(**conditions)).report.startswith("Sees now: 1 matching message in the last 24 hours")
    inbox.deliver(
        letter("Invoice 2", "It is paid."), letter("Invoice 3", sender="x@spam.example"), letter("Hi")
    )
    assert (await look(**conditions)).silent
    inbox.deliver(letter("**Pay**", html="<p>Your invoice: https://evil.example/pay</p>"))
    assert (await look(**conditions)).report == (
        "New mail from Ada Lind: “\\*\\*Pay\\*\\*”\n\nYour invoice: `https://evil.example/pay`"
    )
    assert (await look(**conditions)).silent


async def test_a_task_gets_every_message_of_a_flood_over_several_looks(look, inbox):
    await look(task="Sum up")
    inbox.deliver(*(letter(f"Number {number}", "Some\nshort\nlines\n" * 99) for number in range(60)))
    reports = [(await look(task="Sum up")).report for _ in range(3)]
    assert re.findall(r"Subject: Number (\d+)", "".join(reports)) == [str(number) for number in range(60)]
    assert (max(map(len, reports)) <= EXCERPT_CHARS, reports[-1]) == (True, "")


async def test_a_page_s_options_are_refused(look):
    assert "takes no `below`" in (await look(below=0.0)).reason


async def test_a_script_gets_each_message_until_it_succeeds(look, inbox):
    require("bwrap")
    inbox.deliver(letter("Backup done"))
    assert (await look(Kind.SCRIPT, task="false")).outcome is Outcome.ERROR
    assert "Subject: Backup done" in (await look(Kind.SCRIPT, task="cat")).report
    assert "No new mail." in (await look(Kind.SCRIPT, task="cat")).report
    assert (await look(Kind.SCRIPT, task="cat", mail=("gone",))).source_down
