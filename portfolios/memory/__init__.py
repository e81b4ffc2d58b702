"""The proof memory: a user's earlier proofs, and the slices that found them.

It only suggests premises and an order of slices, so no entry can cause a wrong answer.
"""

from .advice import earlier_proofs, remember, remembered, reorder
from .exchange import export_proofs, import_proofs

__all__ = ["earlier_proofs", "export_proofs", "import_proofs", "remember", "remembered", "reorder"]
