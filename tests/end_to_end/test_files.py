"""Files in both directions: the real bot, sandbox, homeserver and client, encrypted."""

import re

import aiohttp
import pytest

from tests.bot.matrix.outbound.test_run_files import picture
from tests.runner.web.test_pdf import pdf
from tests.support.programs import require
from tests.support.scripted_model import ScriptedModel, call

pytestmark = pytest.mark.slow


async def test_files_go_out_once_across_a_kill_and_come_in_as_data(home, tmp_path):
    require("bwrap")
    phone = home.phone
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "load.png").write_bytes(picture())
    async with ScriptedModel() as model:
        await home.start(workspaces={"app": tmp_path / "app"}, models={"local": {"base_url": model.url}})
        command = (
            'cp load.png "$NIGHTBELL_OUT"; for n in 1 2 3 4; do echo $n >"$NIGHTBELL_OUT/page $n.html"; done'
        )
        report = await home.send(f"script chart in 1s workspace=app: {command}", "5 files")
        await home.bot.kill()  # most often between two of them
        await home.bot.start()
        await phone.expect("page 4.html")
        assert (report.encrypted, report.content["msgtype"]) == (True, "m.image")
        assert await phone.download_bytes(report) == picture()

        link = re.search(r'href="([^"]+/run/[^"]+)"', report.content["formatted_body"])[1]
        async with aiohttp.ClientSession() as http:
            assert re.search(r'<img src="[^"]+/files/load.png"', await (await http.get(link)).text())
            assert await (await http.get(f"{link}/files/load.png")).read() == picture()
            page = await http.get(f"{link}/files/page 1.html")
            assert (page.content_type, await page.read()) == ("application/octet-stream", b"1\n")
            assert (await http.get(f"{link}/files/other.txt")).status == 404
            assert (await http.get(f"{link[:-2]}/files/load.png")).status == 404

        model.script(call("send_file", path="rent.csv", text="rent,900\n"), "The rent is 900.")
        lease = await phone.upload(home.room, "lease.pdf", pdf("Rent: 900"))
        await phone.expect("To ask about a file")
        answer = await home.send("ask: Send me the rent as a CSV file", "The rent is 900", reply_to=lease)
        assert await phone.download(answer) == "rent,900\n"
        assert "Rent: 900" in model.requests[-1].text

    names = ["5 files", *(f"page {n}.html" for n in range(1, 5))]
    assert [await home.count(name) for name in names] == [1] * 5
