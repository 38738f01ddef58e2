"""The reader's process: a line of sources in, a line of contents out."""

import json
import signal
import sys

from bot.web.pages.contents.layout import contents


def main(time_limit: float) -> None:
    # The timer's signal has no handler, so it ends even a stuck regular expression, and even with no bot.
    for line in sys.stdin:
        signal.setitimer(signal.ITIMER_PROF, time_limit)
        answer = json.dumps(contents(json.loads(line)))
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(answer, flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]))
