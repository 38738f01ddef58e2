"""A file from the chat as a run's data."""

import pytest

from bot.matrix.client.media import Unreadable
from bot.matrix.inbound.file_text import as_text
from commands.chat import attachments
from runner.spec import ATTACHED, Data
from scheduler.model.message import Attachment
from tests.runner.web.test_pdf import pdf
from tests.support.world import asks, ok

SALES = Attachment("sales.csv", "item,total\ntea,4\n")
GIVEN = (Data(f"{ATTACHED}sales.csv", SALES.text),)


async def last_message(world):
    await world.advance(30)
    return (await world.delivered())[-1]


@pytest.mark.parametrize(
    "caption", ["ask: What is the total?", "ask What is the total?", "What is the total?"]
)
async def test_a_file_with_a_question_is_private_data_also_in_what_follows(world, caption):
    await world.hear(caption, attachment=SALES)
    await world.hear("And for tea?", reply_to=await last_message(world))
    await world.advance(30)
    first, second = world.executor.started
    assert (first.task, first.data, first.private) == ("What is the total?", GIVEN, True)
    assert (second.data, second.private) == ((), True)


@pytest.mark.parametrize("notes", [None, "tea sells"])
async def test_in_reply_to_a_report_it_is_for_that_run_alone_unless_a_note_is_kept(world, notes):
    await world.say("schedule news daily 09:00: Read the news")
    world.executor.plan("news", ok(), ok(notes=notes))
    await world.say("run news")
    await world.hear("", reply_to=await last_message(world), attachment=SALES)
    await world.advance(3600)
    _, follow_up, next_fire = world.executor.specs("news")
    assert (follow_up.continuation.kind, follow_up.data, follow_up.private) == ("follow_up", GIVEN, True)
    assert (next_fire.data, next_fire.private) == ((), bool(notes))


@pytest.mark.parametrize(
    ("caption", "file", "said"),
    [
        ("", SALES, "To ask about a file, reply to it"),
        ("", Attachment("a.pdf", "* * * * * ls", converted=True), "cannot import jobs"),
        ("schedule sums daily 09:00: Add it up", SALES, "A job cannot keep a file"),
        ("ask budget=lots: Total?", SALES, "`budget`"),
        ("Total?", Attachment("a.txt", " \n"), "is empty"),
        ("Total?", Attachment("a.txt", "x" * (attachments.MAX_CHARS + 1)), "the limit is 1,000,000"),
    ],
)
async def test_a_file_that_cannot_be_used_starts_nothing(world, caption, file, said):
    await world.hear(caption, attachment=file)
    assert said in (await last_message(world)).body
    assert world.executor.started == []


async def test_a_file_answers_no_request_for_approval(world):
    await world.say("schedule tidy in 10s: Tidy")
    world.executor.plan("tidy", asks())
    await world.hear("yes", reply_to=await last_message(world), attachment=SALES)
    assert "answer in words" in (await last_message(world)).body


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_a_table_is_read_as_spreadsheet_programs_save_it(encoding):
    text = "Größe;Preis\r\nM;4 €\r\n"
    assert (await as_text("a.csv", text.encode(encoding))).text == text


async def test_a_pdf_is_read_by_its_content_and_other_binaries_are_refused():
    assert await as_text("scan", pdf("Rent: 900")) == Attachment("scan", "Rent: 900", converted=True)
    for data, why in ((pdf("x", password="a"), "locked"), (b"PK\3\4\0\0", "text, CSV and PDF")):
        with pytest.raises(Unreadable, match=why):
            await as_text("a.pdf", data)
