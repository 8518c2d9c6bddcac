"""One digit in a photograph, for models of MNIST's digits.

find.py looks for the page and flattens it, strokes.py picks the digit's strokes, and digit.py draws
those in MNIST's format.
"""
