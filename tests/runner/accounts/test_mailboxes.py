"""Each message once, on a real Dovecot."""

import pytest

from runner.accounts.mail import arrivals as module
from runner.accounts.mail.arrivals import arrivals, one_message
from runner.config import Mailbox
from runner.run import Failure
from tests.support.bot_process import free_port
from tests.support.dovecot import letter

pytestmark = pytest.mark.slow


class Reader:
    def __init__(self, inbox, **more):
        self.mailbox, self.cursor = Mailbox(**inbox.table(**more)), None

    def new(self, **limit):
        self.found = arrivals(self.mailbox, self.cursor, **limit)
        self.cursor = self.found.cursor
        return [each.subject for each in self.found.messages]


def test_the_last_day_at_first_and_then_what_has_arrived(inbox):
    inbox.deliver(letter("Old", hours_ago=30), hours_ago=30)
    inbox.deliver(letter("Last night", hours_ago=9), hours_ago=9)
    reader = Reader(inbox)
    assert (reader.new(), reader.new()) == (["Last night"], [])
    inbox.deliver(letter("Held up for weeks", hours_ago=999), letter("Fresh"))
    assert (reader.new(), reader.new()) == (["Held up for weeks", "Fresh"], [])


def test_reading_and_opening_change_nothing(inbox):
    inbox.deliver(letter("Bill", files=[("bill.txt", "text/plain", b"12 EUR")]))
    reader = Reader(inbox)
    reader.new()
    assert one_message(reader.mailbox, reader.found.messages[0].id).attachments[0].body == b"12 EUR"
    with inbox.client() as client:
        client.select_folder("INBOX", readonly=True)
        assert client.get_flags([1]) == {1: (b"\\Recent",)}


@pytest.mark.parametrize("id", ["1", "1-000000", "1:*", "", "٣-a", "99999999999-a"])
def test_only_a_listed_id_opens_a_message(inbox, id):
    inbox.deliver(letter("Your new password"))
    assert one_message(Mailbox(**inbox.table()), id) is None


@pytest.mark.parametrize("dates_kept", [True, False])
def test_a_renumbered_folder_repeats_nothing_and_loses_nothing(inbox, dates_kept):
    old, told, missed = letter("Old", hours_ago=900), letter("Told"), letter("Not yet told")
    inbox.deliver(old, folder="Büro", hours_ago=900)
    inbox.deliver(told, folder="Büro")
    reader = Reader(inbox, folder="Büro")
    assert reader.new() == ["Told"]
    validity = reader.cursor.validity
    with inbox.client() as client:
        client.delete_folder("Büro")
    inbox.deliver(missed, told, folder="Büro")
    inbox.deliver(old, folder="Büro", hours_ago=900 * dates_kept)
    assert (reader.new(), reader.new()) == (["Not yet told"], [])
    assert reader.cursor.validity != validity
    inbox.deliver(letter("Later"), folder="Büro")
    assert reader.new() == ["Later"]


def test_a_message_that_is_moved_back_is_not_new(inbox):
    inbox.deliver(raw := letter("Once"))
    reader = Reader(inbox)
    assert reader.new() == ["Once"]
    inbox.deliver(raw)
    assert reader.new() == []


def test_a_flood_in_a_folder_of_50_000_comes_in_turns(inbox):
    old = b"From a Mon Jan  1 00:00:00 2024\nDate: 1 Jan 2024 00:00 +0000\nSubject: Old %d\n\nHello.\n\n"
    inbox.start_with(b"".join(old % number for number in range(50_000)))
    inbox.deliver(*(letter(str(number)) for number in range(5)))
    reader = Reader(inbox)
    assert (reader.new(most=2), reader.found.waiting) == (["0", "1"], 3)
    inbox.deliver(letter("5"))
    assert [reader.new(most=2) for _ in range(3)] == [["2", "3"], ["4", "5"], []]
    assert reader.cursor.uid == 50_006


def test_of_a_message_that_is_too_large_the_start_is_given(inbox, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 100_000)
    inbox.deliver(letter("Film", "Have a look.", files=[("a.mp4", "video/mp4", bytes(400_000))]))
    reader = Reader(inbox)
    reader.new()
    [message] = reader.found.messages
    assert (message.text, message.cut, message.attachments[0].name) == ("Have a look.", True, "a.mp4")
    with pytest.raises(Failure, match="cannot be opened"):
        one_message(reader.mailbox, message.id)


@pytest.mark.parametrize("security", ["starttls", "none"])
def test_the_other_ways_to_connect(inbox, security):
    inbox.deliver(letter("Hi"))
    assert Reader(inbox, port=inbox.server.port, security=security).new() == ["Hi"]


def test_what_is_wrong_is_named(inbox):
    for wrong, words in (
        ({"password": "wrong"}, "refused the login"),
        ({"folder": "Inbx"}, "Inbx cannot be opened. The account has: INBOX"),
        ({"ca_file": None}, "self.signed certificate. For a certificate of your own, set ca_file"),
        ({"ca_file": None, "port": inbox.server.port, "security": "starttls"}, "set ca_file"),
        ({"port": inbox.server.port}, "Check port, security"),
        ({"port": free_port()}, "Cannot connect"),
    ):
        with pytest.raises(Failure, match=words):
            Reader(inbox, **wrong).new()
