import asyncio
import sys

import psutil
import pytest

from tests.support.waiting import until

PARENT = """
import asyncio, pathlib, sys, time
from bot.demo.homeserver import Homeserver
server = Homeserver(pathlib.Path(sys.argv[1]))
asyncio.run(server.start())
print(server.pid, flush=True)
time.sleep(300)
"""


@pytest.mark.slow
async def test_the_homeserver_listens_on_loopback_and_ends_with_a_killed_parent(tmp_path):
    parent = await asyncio.create_subprocess_exec(
        sys.executable, "-c", PARENT, tmp_path, stdout=asyncio.subprocess.PIPE
    )
    try:
        synapse = psutil.Process(int(await parent.stdout.readline()))
        assert {one.laddr.ip for one in synapse.net_connections()} == {"127.0.0.1"}
    finally:
        parent.kill()
        await parent.wait()

    def ended():
        try:
            return synapse.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    await until(ended)
