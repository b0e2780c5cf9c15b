class Refusal(Exception):
    """A failure that the operator can mend. The message names the cause and the remedy."""
