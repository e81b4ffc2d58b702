"""How long each try at a problem may take. There is no clock here.

Under an overall limit, every problem first gets a brief try; each later round gives those still
open `GROWTH` times as long. A round after which no longer one would fit shares out all the time.
"""

from math import inf

GROWTH = 3
SHORTEST = 0.3  # seconds for each variant; in less, a large problem is only read
_LONGEST_FIRST = 2.0
_FIRST_SHARE = 0.2  # of the time, at most, goes to the first round


def fair_share(left: float, waiting: int, lanes: int) -> float:
    """The seconds for each of `waiting` problems, when `lanes` run side by side."""
    return left * min(1, lanes / waiting)


def next_round(previous: float, share: float) -> float:
    """The seconds for each try of a round; `inf` for a last round. The first has `previous` 0."""
    if share == inf:
        return inf
    if not previous:
        return min(max(share * _FIRST_SHARE, SHORTEST), _LONGEST_FIRST)
    return previous * GROWTH if share > 2 * previous * GROWTH else inf


def ordered_share(left: float, waiting: int) -> float:
    """With no second try, a problem may take about two shares: most will need far less."""
    return 2 * left / (waiting + 1)
