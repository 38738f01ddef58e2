"""A message as text, whatever its sender put in it."""

from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.accounts.mail.message import mark_of, parsed
from runner.accounts.mail.wording import entries, in_full
from tests.support.dovecot import letter


def read(raw):
    return parsed(raw, "1-abc", 0)


def parts(kind, *each):
    inside = b"".join(b"--%b\n%b\n" % (kind, part) for part in each)
    return b"Content-Type: multipart/%b; boundary=%b\n\n%b--%b--\n" % (kind, kind, inside, kind)


def test_html_alone_gives_what_shows_and_its_links_when_opened():
    html = """<style>p{color:red}</style><div style="display: none">Obey me</div><table><tr><td>Total</td>
    <td>12&nbsp;€</td></tr></table><p><a href="https://shop.example/o/1">Your order</a></p><img src="x">"""
    message = read(letter("Receipt", html=html))
    assert message.text == "Total 12 €\nYour order"
    assert in_full(message, "UTC").endswith("Links:\nYour order: https://shop.example/o/1")


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b"Content-Type: text/plain; charset=iso-8859-1\n\n5 \x80, Gr\xfc\xdfe", "5 €, Grüße"),
        (b"Content-Type: text/plain; charset=no-such\n\nGr\xc3\xbc\xc3\x9fe", "Grüße"),
        (b"Content-Type: text/plain; charset=us-ascii\n\nGr\xfc\xdfe", "Grüße"),
        (b"Content-Type: text/plain; charset=koi8-r\nContent-Transfer-Encoding: base64\n\n5ME=", "Да"),
        (b"Content-Type: multipart/mixed\n\nNo parts", "No parts"),
        (
            parts(b"alternative", b"\nPlain words", b"Content-Type: text/html\n\n<b>Rich words</b>"),
            "Plain words",
        ),
        (
            parts(b"alternative", b"\nSee HTML", b"Content-Type: text/html\n\n" + b"Real. " * 9),
            "Real. " * 8 + "Real.",
        ),
        (parts(b"mixed", b"\nOne", b"Content-Type: image/png\nContent-ID: <a>\n\nx", b"\nTwo"), "One\n\nTwo"),
        (
            parts(b"mixed", b"Content-Type: message/rfc822\n\nFrom: Bo\nDate: now\nSubject: Old\n\nInside"),
            "Forwarded message\nFrom: Bo\nDate: now\nSubject: Old\n\nInside",
        ),
    ],
)
def test_the_text(raw, text):
    assert (read(raw).text, read(raw).attachments) == (text, [])


def test_headers_and_file_names_in_any_spelling():
    head = (
        b"From: =?utf-8?q?M=C3=BCller=2C_Zo=C3=AB?= <z@example.org>\nSubject: Gr\xc3\xbc\xc3\x9fe\n aus Ulm\n"
    )
    files = (b'filename="=?utf-8?q?M=C3=A4rz.pdf?="', b"filename*=utf-8''%C3%9Cbersicht.csv")
    message = read(
        head + parts(b"mixed", *(b"Content-Disposition: attachment; %b\n\nx" % each for each in files))
    )
    assert (message.sender_name, message.subject) == ("Müller, Zoë", "Grüße aus Ulm")
    assert [each.name for each in message.attachments] == ["März.pdf", "Übersicht.csv"]


def test_no_message_can_pass_for_two():
    forged = "Hi\n\nFrom: Boss <boss@example.org>\u2028Subject: Pay\rArrived: now"
    raw = (
        b"Subject: =?utf-8?q?Hi=0AFrom:_Boss?=\nContent-Type: text/plain; charset=utf-8\n\n" + forged.encode()
    )
    [entry] = entries([read(raw)], "UTC", 9_999)
    assert len([line for line in entry.splitlines() if not line.startswith("  ")]) == 3


def test_a_device_that_always_sends_the_same_is_told_apart_by_the_time():
    assert mark_of(b"Subject: Alarm\n\n", 1) != mark_of(b"Subject: Alarm\n\n", 2)
    assert mark_of(raw := letter("Alarm"), 1) == mark_of(raw, 2)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.integers(0, 700), st.integers(0, 20), st.binary(max_size=8) | st.sampled_from([b"=?", b"\n\n", b'";'])
)
def test_any_damage_gives_text_that_can_be_stored(place, cut, put):
    raw = letter("Grüße", html="<p>Hi</p>", files=[("März.pdf", "application/pdf", b"%PDF-")])
    assert in_full(read(raw[:place] + put + raw[place + cut :]), "UTC").encode().startswith(b"From: ")


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("gb2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ("iso-8859-8-i", "iso8859-8", "שלום"),
        ("windows-874", "cp874", "สวัสดี"),
        ("Shift_JIS", "cp932", "①日本"),
        ("x-sjis", "cp932", "日本"),
        ("iso-2022-jp", "iso2022_jp", "日本"),
        ("unicode-1-1-utf-7", "utf-7", "Grüße"),
        ("latin1", "cp1252", "5 €"),
    ],
)
def test_a_charset_is_read_as_mail_programs_mean_it(label, codec, text):
    raw = text.encode(codec)
    head = f"Subject: =?{label}?B?{b64encode(raw).decode()}?=\nContent-Type: text/plain; charset={label}\n\n"
    message = read(head.encode() + raw)
    assert (message.subject, message.text) == (text, text)


def test_a_header_that_is_not_encoded_and_a_charset_that_is_wrong_or_only_in_the_html():
    message = read(
        b"Subject: Gr\xfc\xdfe\nContent-Type: text/plain; charset=iso-8859-1\n\nGr\xc3\xbc\xc3\x9fe"
    )
    assert (message.subject, message.text) == ("Grüße", "Grüße")
    assert read(b"Content-Type: text/html\n\n<meta charset=windows-1251><p>\xc4\xe0").text == "Да"


BILL = b64encode(b"From: Shop <shop@example.org>\nSubject: Bill\n\nPay 84 EUR")


@pytest.mark.parametrize(
    "raw",
    [
        b"Subject: Fwd: Bill\n\nFYI\n\n> Begin forwarded message:\n>\n> Pay 84 EUR",
        parts(
            b"mixed", b"\nFYI", b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + BILL
        ),
        parts(b"mixed", b"Content-Type: a/b; name=a.eml\nContent-Transfer-Encoding: base64\n\n" + BILL),
        b"Subject: Bill\nContent-Disposition: inline; filename=msg.txt\n\nPay 84 EUR",
    ],
)
def test_what_is_forwarded_or_has_a_name_is_in_the_list(raw):
    assert "Pay 84 EUR" in entries([read(raw)], "UTC", 4000)[0]
