"""What the command tells the shell."""

DONE = 0
FAILED = 1  # a notebook, the disk or the memory
REFUSED = 2  # bad input
INTERRUPTED = 130
