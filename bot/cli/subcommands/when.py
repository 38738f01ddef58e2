import time
from argparse import Namespace
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.cli.output import fail, show
from bot.config import config_file
from bot.problem import Problem
from commands.grammar import parse_when, parse_zone
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import clock, iso
from scheduler.schedules.schedule import describe, upcoming

MAX_COUNT = 10_000


def run(args: Namespace) -> int:
    if not 0 < args.count <= MAX_COUNT:
        raise Problem(f"--count must be from 1 to {MAX_COUNT:,}.")
    try:
        tz = parse_zone(
            args.tz
            or config_file.peek(config_file.find(args.config), "timezone")
            or config_file.machine_zone()
        )
        after = _instant(args.after, tz) if args.after else time.time()
        schedule = parse_when(" ".join(args.when), tz, after)
        fires = upcoming(schedule, tz, after, args.count)
    except Refusal as refusal:
        return fail(args, refusal.code, refusal.message)
    local = (datetime.fromtimestamp(fire, ZoneInfo(tz)) for fire in fires)
    lines = [
        f"{describe(schedule, tz)} ({tz})",
        *(f"  {each:%a %Y-%m-%d} {clock(each)} {each:%Z}" for each in local),
    ]
    return show(args, "\n".join(lines), {"fires": [iso(fire) for fire in fires]})


def _instant(text: str, tz: str) -> float:
    try:
        typed = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        typed = None
    if not typed or not 1970 <= typed.year < 3000:
        raise Problem("--after must be an ISO date and time from 1970 to 2999, such as 2031-03-05T09:00Z.")
    return (typed if typed.tzinfo else typed.replace(tzinfo=ZoneInfo(tz))).timestamp()
