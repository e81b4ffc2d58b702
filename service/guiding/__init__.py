"""The loops of `proofrace guide`: their options, progress and plot."""
