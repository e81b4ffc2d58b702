"""Views that keep some of the premises."""

from .context import Context


def select(context: Context, selector: str, size: str) -> list[int] | None:
    """The indices of the premises to keep; None if the selector has nothing to go on."""
    premises = context.problem.premises
    if selector == "first":
        return premises[: int(size)]
    if selector == "last":
        return premises[-int(size) :]
    return None
