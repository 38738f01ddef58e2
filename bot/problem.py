"""The kind of error that the command line shows as a sentence, with no traceback."""


class Problem(Exception):
    """The message is plain text. It names the cause and the way to mend it."""
