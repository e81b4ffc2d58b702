"""Hammers and verifiers: stand-ins for the provers that they call, and Why3's configuration."""
