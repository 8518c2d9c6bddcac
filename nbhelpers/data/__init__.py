"""From files to a Dataset. load.py picks the reader; each format has a file of its own."""
