"""A repeating schedule in its structured form."""

from commands.grammar.values import duration_text
from scheduler.schedules.cron_fields import DAY, DAY_NAMES, MONTH, MONTH_NAMES, ORDINALS, WEEKDAY, WEEKDAYS
from scheduler.schedules.schedule import Calendar, Cron, as_window, clock_text


def interval_text(seconds: float) -> str:
    """`every` with elapsed time, which is never written in days: those keep their time of day."""
    return f"every {seconds / 3600:.0f}h" if seconds % 86400 == 0 else f"every {duration_text(seconds)}"


def structured(schedule: Cron | Calendar) -> str:
    """Without its start. Not every cron can be said so: the caller checks that it reads back."""
    pattern, calendar = schedule.pattern, isinstance(schedule, Calendar)
    minutes = schedule.minutes if isinstance(schedule, Calendar) else tuple(t // 60 for t in pattern.times)
    months = ",".join(MONTH_NAMES[month - 1][:3] for month in pattern.months)
    within = "" if pattern.months == MONTH.all else f" in {months}"
    if pattern.nths:
        keyword, days = "monthly", ",".join(f"{ORDINALS[n]} {DAY_NAMES[day][:3]}" for n, day in pattern.nths)
    elif pattern.days != DAY.all:
        listed = [DAY.write(pattern.days, star=False), "last" if pattern.last_day else ""]
        keyword, days = "monthly", ",".join(filter(None, listed))
    elif pattern.weekdays != WEEKDAY.all:
        keyword, days = "weekly", ",".join(DAY_NAMES[day][:3] for day in pattern.weekdays)
    else:
        keyword, days = "daily", ""
    if isinstance(schedule, Calendar) and schedule.every > 1:
        on = f" on {days or 'mon-sun'}" if schedule.unit != "day" else ""
        which = f"every {schedule.every} {schedule.unit}s{on}{within}"
    elif days.isdigit() and len(pattern.months) == 1:
        which = f"yearly {pattern.months[0]:02}-{days:0>2}"
    elif pattern.weekdays == WEEKDAYS:
        which = f"weekdays{within}"
    else:
        which = f"{keyword} {days}".rstrip() + within
    if not calendar and (len(minutes) > 4 or (within and not which.startswith("yearly"))):
        return ""  # a cron says these better
    if not (window := as_window(minutes)):
        return f"{which} {','.join(map(clock_text, minutes))}"
    step, first, last = window
    rhythm = f"every {duration_text(60 * step)} between {clock_text(first)} and {clock_text(last)}"
    return rhythm if which == "daily" else f"{rhythm} {which.replace('weekly', 'on')}"
