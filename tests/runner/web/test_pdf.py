import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from runner.run import Failure
from runner.tools.web import fetch
from runner.web.pdf import MAX_PAGES, pdf_text
from tests.runner.kinds.watch.watching import Watch
from tests.runner.web.website import run_of, spec_of


def named(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(f"/{v}") if isinstance(v, str) else v
            for key, v in entries.items()
        }
    )


def pdf(*pages, password=None):
    writer, file = PdfWriter(), io.BytesIO()
    for text in pages:
        page, stream = writer.add_blank_page(300, 300), ContentStream(None, writer)
        page.update(
            named(Resources=named(Font=named(F=named(Type="Font", Subtype="Type1", BaseFont="Helvetica"))))
        )
        stream.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()


async def test_fetch_and_a_watch_read_a_pdf_whatever_it_is_served_as(site, tmp_path):
    watch = Watch(site, run_of(tmp_path, spec_of(url=site.url(), contains="soup")))
    assert (
        await watch.says(pdf("Menu", "Monday: rice"), kind="application/pdf")
        == "Sees now: Menu (and 1 more line)"
    )
    assert (
        await watch.says(pdf("Menu", "Monday: soup"), kind="application/octet-stream")
        == "It now contains “soup”"
    )
    assert await fetch(watch.run, site.url()) == "Menu\n\nMonday: soup"


def test_a_pdf_that_opens_without_a_password_is_read():
    assert pdf_text(pdf("Menu", password="")) == "Menu"


@pytest.mark.parametrize(
    ("pages", "password", "cause"),
    [
        ([""], None, "may be a scan"),
        (["Menu"], "x", "password"),
        (["a"] * (MAX_PAGES + 1), None, "more than 500"),
    ],
)
def test_a_pdf_that_cannot_be_read_says_why(pages, password, cause):
    with pytest.raises(Failure, match=cause):
        pdf_text(pdf(*pages, password=password))
