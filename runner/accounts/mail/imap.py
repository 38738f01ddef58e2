"""One folder of an IMAP account, opened so that it cannot be changed. Everything here blocks."""

import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from imaplib import IMAP4
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from runner.accounts.mail.message import IDENTIFYING, mark_of
from runner.config import Mailbox, MissingSecret
from runner.run import Failure
from runner.words import one_line

SILENCE_SECONDS = 60
_BATCH = 500


@dataclass(frozen=True, slots=True)
class Envelope:
    uid: int
    arrived: float
    size: int
    mark: str

    @property
    def id(self) -> str:
        """Only a message that was listed can be opened, and never another that has taken its number."""
        return f"{self.uid}-{self.mark[:6]}"


@dataclass(frozen=True, slots=True)
class Folder:
    client: Any
    validity: int
    top: int  # the highest UID that has been given out

    def between(self, after: int, up_to: int, since: date | None = None) -> list[int]:
        """With `since`, those that both arrived and were written since then: a move may reset one of the two."""
        if after >= up_to:
            return []
        dated = ["SINCE", since, "OR", "SENTSINCE", since, "NOT", "HEADER", "Date", ""] if since else []
        found = self.client.search(["UID", f"{after + 1}:{up_to}", "UNDELETED", *dated])
        return sorted(uid for uid in found if after < uid <= up_to)

    def envelopes(self, uids: Sequence[int]) -> Iterator[Envelope]:
        parts = ["INTERNALDATE", "RFC822.SIZE", f"BODY.PEEK[HEADER.FIELDS ({' '.join(IDENTIFYING)})]"]
        for start in range(0, len(uids), _BATCH):
            for uid, fetched in sorted(self.client.fetch(uids[start : start + _BATCH], parts).items()):
                if b"RFC822.SIZE" in fetched:  # else it is another client's change of flags
                    arrived = (fetched.get(b"INTERNALDATE") or datetime.now(UTC)).timestamp()
                    yield Envelope(uid, arrived, fetched[b"RFC822.SIZE"], mark_of(_body(fetched), arrived))

    def bodies(self, uids: Sequence[int], most_bytes: int) -> dict[int, bytes]:
        """One that has just been deleted is missing."""
        fetched = self.client.fetch(uids, [f"BODY.PEEK[]<0.{most_bytes}>"]) if uids else {}
        return {uid: body for uid, each in fetched.items() if (body := _body(each))}


def _body(fetched: dict[bytes, Any]) -> bytes:
    return next((value or b"" for key, value in fetched.items() if key.startswith(b"BODY[")), b"")


@contextmanager
def examined(mailbox: Mailbox) -> Iterator[Folder]:
    with _explained(mailbox):
        context = ssl.create_default_context(cafile=mailbox.ca_file)
        client = IMAPClient(
            mailbox.host,
            mailbox.port,
            ssl=mailbox.security == "tls",
            ssl_context=context,
            timeout=SILENCE_SECONDS,
        )
        try:
            client.normalise_times = False
            if mailbox.security == "starttls":
                client.starttls(context)
            password = mailbox.secret("password") or ""
            log_in = client.login if (mailbox.user + password).isascii() else client.plain_login
            log_in(mailbox.user, password)
            yield _folder(client, mailbox.folder)
            with suppress(OSError, IMAP4.error):
                client.logout()
        finally:
            with suppress(OSError):
                client.shutdown()


def _folder(client: Any, name: str) -> Folder:
    try:
        state = client.select_folder(name, readonly=True)
    except IMAP4.abort:
        raise
    except IMAP4.error:
        names = one_line(", ".join(str(each) for _, _, each in client.list_folders()), 200)
        raise Failure(f"The folder {name} cannot be opened. The account has: {names}") from None
    if b"UIDNEXT" in state:
        return Folder(client, state[b"UIDVALIDITY"], state[b"UIDNEXT"] - 1)
    return Folder(client, state[b"UIDVALIDITY"], max(client.search(["UID", "*"])) if state[b"EXISTS"] else 0)


@contextmanager
def _explained(mailbox: Mailbox) -> Iterator[None]:
    host = mailbox.host
    try:
        yield
    except MissingSecret as missing:
        raise Failure(str(missing)) from None
    except LoginError:
        raise Failure(
            f"{host} refused the login. Check user and password: many providers want an app password."
        ) from None
    except ssl.SSLCertVerificationError as error:
        raise Failure(
            f"No secure connection to {host}: {error.verify_message}. For a certificate of your own, set ca_file."
        ) from None
    except ssl.SSLError:
        raise Failure(
            f"No secure connection to {host}. Check port, security and ca_file in the config."
        ) from None
    except FileNotFoundError:
        raise Failure(f"ca_file: there is no {mailbox.ca_file}.") from None
    except socket.gaierror:
        raise Failure(f"Cannot find {host}. Check its spelling and the network.") from None
    except TimeoutError:
        raise Failure(f"{host} did not answer within {SILENCE_SECONDS} s. It may be down.") from None
    except OSError:
        raise Failure(f"Cannot connect to {host}:{mailbox.port}. Check that it is up.") from None
    except IMAP4.error as error:
        raise Failure(f"{host} broke off or refused: {one_line(str(error), 150)}") from None
