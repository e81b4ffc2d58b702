"""Options that have given a false verdict. No strategy with one is run, from any portfolio."""

import re

from proofrace.scheduler.records import Strategy

_BARRED = {
    # E 2.6 takes these searches for complete, and calls theorems counter-satisfiable.
    "eprover": r"--no-generation|--assume-completeness",
    # ALASCA's unification without ALASCA proves false arithmetic goals.
    "vampire": r"^(?!.*alasca=on).*uwa=alasca",
}


def is_barred(strategy: Strategy) -> bool:
    pattern = _BARRED.get(strategy.prover)
    return bool(pattern and re.search(pattern, " ".join(strategy.options)))
