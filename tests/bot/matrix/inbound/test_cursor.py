from bot.matrix.client.session import SENT_AT
from bot.matrix.inbound.cursor import LATE_SECONDS, Cursor
from bot.matrix.inbound.inbox import CURSOR
from tests.support.world import DAY

START, REMEMBERED = 1_000_000, 90 * DAY


def having_read(sent_at):
    return Cursor(START).moved("token", {"!a": [{"event_id": "$1", SENT_AT: sent_at}]}, ["!a"])


def test_what_was_read_stays_old_once_its_receipt_is_gone_and_what_came_since_stays_new():
    read_at = START + DAY
    for in_gap in (False, True):
        earliest = having_read(read_at).earliest("!a", read_at + 200 * DAY, REMEMBERED, in_gap=in_gap)
        assert read_at < earliest < read_at + 1


def test_in_a_gap_only_a_little_lateness_is_believed():
    read_at = START + 9 * DAY
    assert having_read(read_at).earliest("!a", read_at + 5, REMEMBERED, in_gap=True) == read_at - LATE_SECONDS


def test_a_clock_that_was_set_back_does_not_make_new_commands_old():
    now = START - DAY
    assert having_read(START + DAY).earliest("!a", now, REMEMBERED, in_gap=True) < now


def test_a_cursor_that_knows_no_room_goes_by_the_receipts():
    cursor = CURSOR.read('{"not_before": 5, "token": "s1", "account": "@bot:test"}')
    assert cursor.earliest("!a", 100 * DAY, REMEMBERED, in_gap=True) == 10 * DAY
