import asyncio
import json
from argparse import Namespace
from dataclasses import asdict

from bot.cli.output import DONE, REFUSED, printable
from bot.config.schema import Config, load_config
from bot.doctor import examine


def run(args: Namespace) -> int:
    return asyncio.run(_report(load_config(args.config), as_json=args.json))


async def _report(config: Config, *, as_json: bool) -> int:
    findings = []
    async for finding in examine(config):
        findings.append(finding)
        if not as_json:
            print(printable(str(finding)), flush=True)
    if as_json:
        print(json.dumps({"checks": [asdict(finding) for finding in findings]}))
    return REFUSED if any(finding.status == "error" for finding in findings) else DONE
