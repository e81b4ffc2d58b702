"""What a worker runs: the session that suits each request's language."""

from proofrace.scheduler.processes.worker import serve

from .records import Opening
from .session import Session


def open_session(opening: Opening) -> object:
    if opening.source.language != "smtlib":
        return Session(opening)
    from .smtlib_session import ScriptSession  # TPTP requests never load it

    return ScriptSession(opening)


def main() -> None:
    serve(open_session)
