"""A real Dovecot on loopback. Each test has an account of its own."""

import grp
import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from pathlib import Path

import pytest
from imapclient import IMAPClient

from tests.support.bot_process import free_port
from tests.support.programs import listening, require

PASSWORD = "imap-pässword-0123"
_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
auth_failure_delay = 0
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = mbox:~/mail:INBOX=~/inbox
mail_fsync = never
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/homes/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


def letter(subject, text="Hello.", *, sender="Ada Lind <ada@example.org>", html=None, files=(), hours_ago=0):
    """`files` are a name, a type and bytes each."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, "me@example.org", subject
    message["Date"] = format_datetime(datetime.now(UTC) - timedelta(hours=hours_ago))
    message["Message-ID"] = make_msgid(domain="example.org")
    message.set_content(html or text, subtype="html" if html else "plain")
    for name, kind, body in files:
        message.add_attachment(body, *kind.split("/"), filename=name)
    return message.as_bytes()


class Account:
    def __init__(self, server):
        self.server, self.user = server, f"user{secrets.token_hex(4)}"

    def table(self, **more):
        """A `[mailboxes.NAME]` table that points here."""
        login = {"user": self.user, "password": PASSWORD, "ca_file": str(self.server.folder / "cert.pem")}
        return {"host": "127.0.0.1", "port": self.server.tls_port, **login, **more}

    @contextmanager
    def client(self):
        with IMAPClient("127.0.0.1", self.server.port, ssl=False) as client:
            client.plain_login(self.user, PASSWORD)
            yield client

    def deliver(self, *letters, folder="INBOX", hours_ago=0):
        with self.client() as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for each in letters:
                client.append(folder, each, msg_time=datetime.now(UTC) - timedelta(hours=hours_ago))

    def start_with(self, mbox):
        """Before the first login."""
        home = self.server.folder / "homes" / self.user
        home.mkdir()
        (home / "inbox").write_bytes(mbox)
        for path in (home, home / "inbox"):
            os.chown(path, self.server.user.pw_uid, self.server.user.pw_gid)


class Dovecot:
    def __init__(self, folder):
        self.folder, self.port, self.tls_port = folder, free_port(), free_port()
        # It reads no mail as root.
        self.user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")


@contextmanager
def running_dovecot():
    program, openssl = require("dovecot"), require("openssl")
    # Not under pytest's folder, which no other user can enter.
    server = Dovecot(folder := Path(tempfile.mkdtemp(prefix="dovecot-")))
    folder.chmod(0o755)
    (folder / "homes").mkdir()
    os.chown(folder / "homes", server.user.pw_uid, server.user.pw_gid)
    certify = (
        "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -keyout key.pem -out cert.pem"
    )
    names = ["-subj", "/CN=imap", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([openssl, *certify.split(), *names], cwd=folder, check=True, capture_output=True)
    owner = {"user": server.user.pw_name, "group": grp.getgrgid(server.user.pw_gid).gr_name}
    (folder / "dovecot.conf").write_text(_CONFIG.format(**vars(server) | owner, password=PASSWORD))
    try:
        with listening([program, "-F", "-c", folder / "dovecot.conf"], server.port):
            yield server
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def dovecot():
    with running_dovecot() as server:
        yield server


@pytest.fixture
def inbox(dovecot):
    return Account(dovecot)
