import asyncio
import ssl
import subprocess

import pytest

from runner.kinds.watch import run_watch
from tests.runner.web.website import run_of
from tests.support.programs import require


async def first_look(world, folder, fields):
    await world.hear(f"recipe certificate {fields}")
    await world.advance(10)
    (spec,) = world.executor.specs("certificate")
    assert not (await world.job("certificate")).uses_model
    return await run_watch(run_of(folder, spec))


@pytest.mark.parametrize(
    ("days", "said"), [(40, "Sees now: 39 days left"), (5, "It is already below 14: 4 days left")]
)
async def test_it_counts_the_whole_days_that_a_certificate_has_left(world, tmp_path, days, said):
    require("bwrap")
    make = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=a -days {days} -keyout key -out cert"
    subprocess.run([require("openssl"), *make.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    await asyncio.sleep(1)  # past the second in which it was made
    async with await asyncio.start_server(
        lambda _, writer: writer.close(), "127.0.0.1", ssl=context
    ) as server:
        ending = await first_look(world, tmp_path, f"host=127.0.0.1:{server.sockets[0].getsockname()[1]}")
    assert ending.report.splitlines()[:1] == [said], ending.reason


async def test_a_port_without_tls_is_a_failure(world, tmp_path):
    require("openssl")
    async with await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1") as server:
        ending = await first_look(world, tmp_path, f"host=127.0.0.1:{server.sockets[0].getsockname()[1]}")
    assert "gave no certificate" in ending.reason
