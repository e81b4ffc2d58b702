"""What a problem is: reading, checking, measuring and printing it. No processes, no clocks."""
