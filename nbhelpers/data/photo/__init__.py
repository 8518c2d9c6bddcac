"""One digit in a photograph, for models of MNIST's digits.

find.py looks for the page (page.py), removes its ground as for any image, and picks the digit's
strokes (strokes.py, masks.py). digit.py draws those in MNIST's form.
"""
