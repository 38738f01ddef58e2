import pytest

from bot.matrix.inbound.message_text import Said, read

BOT = "@bell:example.org"
MENTION = {"m.mentions": {"user_ids": [BOT]}}


def said(body, **content):
    return read({"msgtype": "m.text", "body": body, **content}, BOT, "Night Bell")


@pytest.mark.parametrize(
    ("body", "content"),
    [
        ("!list", {}),
        (" ! list", {}),
        (f"{BOT}: list", {}),
        ("@bell list", {}),
        ("night bell: list", {}),
        ("Bell, !list", {}),
        ("Night Bell list", MENTION),
        (f"[{BOT}](https://matrix.to/#/{BOT}) list", MENTION),
        ("[Night Bell](https://matrix.to/#/%40bell%3Aexample.org): list", {}),
    ],
)
def test_every_way_of_addressing_the_bot_gives_the_bare_command(body, content):
    assert said(body, **content) == Said("list", True, None)


@pytest.mark.parametrize(
    "body", ["Bell peppers are on the list", "!!!", "@bell:elsewhere.org list", "@bella list"]
)
def test_chatter_is_not_addressed_and_stays_as_it_is(body):
    assert said(body) == Said(body, False, None)


def test_the_typed_text_is_read_and_not_its_rendering():
    assert said("cron * * * * *", formatted_body="cron <hr>").text == "cron * * * * *"


def test_only_a_reply_loses_its_quotation():
    body = "> <@me:example.org> one\n> two\n\nlist"
    assert said(body, **{"m.relates_to": {"m.in_reply_to": {"event_id": "$1"}}}).text == "list"
    assert said(body).text == body


@pytest.mark.parametrize(
    "content",
    [
        {"msgtype": "m.notice"},
        {"msgtype": "m.emote"},
        {"m.relates_to": {"rel_type": "m.replace", "event_id": "$1"}},
    ],
)
def test_notices_emotes_and_empty_edits_say_nothing(content):
    assert said("list", **content) is None


def test_odd_content_does_no_harm():
    assert said(7) is None
    assert said("a\ud83d", **{"m.relates_to": "nothing"}).text == "a?"
