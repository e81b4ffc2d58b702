"""The daemon: one core pool behind a Unix socket."""
