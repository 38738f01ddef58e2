import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from bot.cli.output import printable
from bot.cli.table import SUBCOMMANDS
from tests.support.programs import require


def test_when_needs_no_config_and_passes_over_the_spring_gap(nightbell):
    code, out, _ = nightbell(
        "when", "daily 02:30", "--tz", "europe/berlin", "--after", "2027-03-27T00:00Z", "--json"
    )
    assert code == 0
    assert json.loads(out) == {
        "fires": ["2027-03-27T01:30:00Z", "2027-03-29T00:30:00Z", "2027-03-30T00:30:00Z"]
    }


def test_when_reads_a_bare_time_in_the_configs_zone(nightbell, tmp_path):
    (tmp_path / "bot.toml").write_text('timezone = "Asia/Tokyo"')
    _, out, _ = nightbell("when", "every", "90s", "--after", "2027-01-01 09:00", "--count", 2)
    assert out.splitlines()[1:] == ["  Fri 2027-01-01 09:01:30 JST", "  Fri 2027-01-01 09:03 JST"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["dayly at 8am"], "daily at 8am"),
        (["daily 08:00", "--tz", "Berln"], "Europe/Berlin"),
        (["daily 08:00", "--after", "tomorrow"], "ISO date"),
        (["daily 08:00", "--after", "9999-12-31"], "2999"),
        (["daily 08:00", "--count", "0"], "--count"),
    ],
)
def test_a_refusal_exits_1_as_text_or_json(nightbell, arguments, cause):
    code, out, errors = nightbell("when", *arguments)
    assert (code, out) == (1, "") and cause in errors
    code, out, _ = nightbell("when", *arguments, "--json")
    assert code == 1 and cause in json.loads(out)["error"]["message"]


def test_say_exits_3_without_a_bot(nightbell):
    code, _, errors = nightbell("say", "list")
    assert code == 3 and "nightbell serve" in errors
    code, out, _ = nightbell("say", "list", "--json")
    assert (code, json.loads(out)["error"]["code"]) == (3, "no_bot")


def test_a_report_cannot_steer_the_terminal():
    assert printable("a\x1b]52;c;x\x07\r\n\tb\x9b") == "a\ufffd]52;c;x\ufffd\n\tb\ufffd"


def test_every_subcommand_has_its_module():
    assert all(find_spec(f"bot.cli.subcommands.{name}") for name in SUBCOMMANDS)


def test_the_version_is_the_packages(nightbell):
    assert nightbell("--version")[1].startswith("nightbell 0.")


@pytest.mark.parametrize("arguments", [["say", "list"], ["when", "daily 08:00"], ["--help"]])
def test_the_quick_commands_import_nothing_heavy(nightbell, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "bot.cli", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "argparse" in imported
    assert not imported & {"pydantic", "asyncio", "aiohttp", "markdown_it"}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("do", "doctor"), ("say repi", "repin"), ("when --t", "--tz"), ("completion z", "zsh")],
)
def test_bash_completes_subcommands_options_and_chat_commands(nightbell, typed, offered):
    script = nightbell("completion", "bash")[1]
    trial = (
        f"COMP_WORDS=(nightbell {typed}); COMP_CWORD={len(typed.split())}; _nightbell; echo ${{COMPREPLY[*]}}"
    )
    assert subprocess.check_output([require("bash"), "-c", script + trial], text=True) == f"{offered}\n"
