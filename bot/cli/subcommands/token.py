import json
from argparse import Namespace

from bot.cli.client import relay
from bot.problem import Problem


def run(args: Namespace) -> int:
    if args.action != "list" and not args.name:
        raise Problem(f"Which token? Such as: nightbell token {args.action} ci")
    if args.action == "new" and [bool(args.workspace), args.all, args.metrics].count(True) != 1:
        raise Problem("Say how far the token reaches, with one of: --workspace NAME, --all, --metrics")
    if args.write and not args.workspace:
        raise Problem("--write goes with a workspace: nightbell token new NAME --workspace NAME --write")
    named = [name.strip() for names in args.workspace or () for name in names.split(",")]
    workspaces = None if args.all else list(dict.fromkeys(named))
    return relay(args, "token", json.dumps([args.action, args.name, workspaces, *["write"] * args.write]))
