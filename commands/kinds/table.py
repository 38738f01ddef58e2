"""Each kind's handling. A kind with no row is handled like any job."""

from commands.kinds import expect
from commands.kinds.handling import Handling
from runner.kinds.traits import Kind

_HANDLING = {Kind.EXPECT: expect.HANDLING}
_USUAL = Handling()


def handling_of(kind: Kind) -> Handling:
    return _HANDLING.get(kind, _USUAL)
