"""Who asks: the command lines, the daemon and its clients, batches and hammers."""
