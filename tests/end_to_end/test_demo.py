import asyncio
import os
import pty
import re
import secrets
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.demo.stage import FIRST_JOB, REPOSITORY_JOB
from tests.support.bot_process import NIGHTBELL
from tests.support.programs import require
from tests.support.waiting import until

pytestmark = pytest.mark.slow


class Demo:
    def __init__(self, folder):
        self.folder = folder
        self.output = folder / "output"
        self._mark = secrets.token_hex(8)

    def start(self, stdin, cwd=None):
        environment = os.environ | {"TMPDIR": str(self.folder), "DEMO_UNDER_TEST": self._mark}
        with self.output.open("w") as output:
            self.process = subprocess.Popen(
                [NIGHTBELL, "demo"],
                stdin=stdin,
                stdout=output,
                stderr=output,
                env=environment,
                cwd=cwd,
                start_new_session=True,
            )

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("DEMO_UNDER_TEST") == self._mark:
                    found.append(process)
        return found

    async def shows(self, text):
        await until(lambda: text in self.output.read_text() or self.process.poll() is not None, timeout=240)
        assert text in self.output.read_text()


@pytest.fixture
def demo():
    with tempfile.TemporaryDirectory() as folder:
        demo = Demo(Path(folder))
        yield demo
        for process in demo.processes():
            process.kill()


@pytest.mark.timeout(1200)
async def test_a_piped_demo_reports_on_a_file_a_page_and_a_repository_and_leaves_nothing_behind(
    demo, tmp_path
):
    git = [require("git"), "-C", tmp_path, "-c", "user.name=Test", "-c", "user.email=test@localhost"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    for subject in ("Dig the beds", "Plant the quince", "Mend the gate"):
        subprocess.run([*git, "commit", "--quiet", "--allow-empty", "-m", subject], check=True)
    (tmp_path / "hours.html").write_text("<h1>Library</h1><p>On Saturdays we close at 13:45.</p>")
    app = web.Application()
    app.router.add_static("/", tmp_path)
    async with TestServer(app, host="127.0.0.1") as site:
        page_job = f"schedule page in 5s: When does it close on Saturdays? {site.make_url('/hours.html')}"
        typed = f"{FIRST_JOB}\r\n\n{page_job}\n{REPOSITORY_JOB}\nlist at 8am\n"
        demo.start(subprocess.PIPE, cwd=tmp_path)
        await asyncio.to_thread(demo.process.communicate, typed.encode())
    output = demo.output.read_text()
    assert demo.process.returncode == 0, output
    for told in (
        "✅ boiler · .*(14 March|March 14)",
        "✅ page · .*(13:45|1:45)",
        "(?is)✅ commits · .*quince",
    ):
        assert re.search(told, output), output
    assert "Traceback" not in output
    assert demo.processes() == []
    assert list(demo.folder.iterdir()) == [demo.output]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
async def test_no_process_outlives_a_demo_that_is_cut_short(demo, how):
    keyboard, terminal = pty.openpty()
    demo.start(terminal)
    await demo.shows("you> ")
    os.write(keyboard, b"script one in 1s: echo $((6 * 7))\n")
    await demo.shows("one · 42")
    os.write(keyboard, b"script slow in 1s: sleep 600\n")
    await until(
        lambda: any(child.name() == "sleep" for child in psutil.Process(demo.process.pid).children(True))
    )
    started = psutil.Process(demo.process.pid).children(recursive=True)
    os.killpg(demo.process.pid, how)
    await asyncio.to_thread(demo.process.wait)
    await until(
        lambda: not [each for each in started if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]
    )
    assert "Traceback" not in demo.output.read_text()
    for descriptor in (keyboard, terminal):
        os.close(descriptor)
