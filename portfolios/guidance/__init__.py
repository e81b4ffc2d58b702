"""Guide E's search with earlier proofs: watchlists, symbol weights and ENIGMA."""

GUIDES = ("hints", "weights", "watch", "enigma")  # what the name of a view may end in
