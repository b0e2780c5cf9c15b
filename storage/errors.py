class Refusal(Exception):
    """A failure that the operator can mend. The message names the cause and the remedy."""


class Doubt(Refusal):
    """A sync would drop more than is likely to be meant. The operator may know better."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(
            f"{cause}\nNothing was imported. Export the whole file again. If you used --full or "
            "`full = true` for a file that covers only some classes, leave that off. Only if "
            "those that it lacks are really gone, run `coursewise sync` on it with --yes."
        )
