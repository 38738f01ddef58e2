"""What can go wrong with a homeserver."""


class MatrixError(Exception):
    """Its text names the cause and, where there is one, the fix."""


class Away(MatrixError):
    """It cannot be done just now. The same request may work later."""


class LoggedOut(Away):
    """The access token no longer works."""


class Refused(MatrixError):
    """The homeserver said no, and would again."""

    def __init__(self, status: int, answer: dict[str, object]) -> None:
        self.status = status
        self.answer = answer
        super().__init__(" ".join(str(answer.get("error") or f"HTTP {status}").split())[:200].rstrip("."))
