"""The text of a PDF."""

import io
import logging

from pypdf import PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError

from runner.run import Failure
from runner.words import well_formed

MAX_PAGES = 500

logging.getLogger("pypdf").setLevel(logging.ERROR)  # it warns of every flaw that it works around


def pdf_text(body: bytes) -> str:
    try:
        pages = PdfReader(io.BytesIO(body)).pages
        too_long = len(pages) > MAX_PAGES
        text = "" if too_long else "\n\n".join(page.extract_text().strip() for page in pages)
    except (FileNotDecryptedError, DependencyError):
        raise Failure("The PDF is locked with a password. Use a copy that is not.") from None
    except Exception:  # a damaged file can make pypdf raise anything
        raise Failure("The PDF is too damaged to read. Check the source.") from None
    if too_long:
        raise Failure(f"The PDF has more than {MAX_PAGES} pages. Use a shorter one.")
    if not text.strip():
        raise Failure("The PDF holds no text, so it may be a scan. Look for a version with text.")
    return well_formed(text.replace("\0", ""))
