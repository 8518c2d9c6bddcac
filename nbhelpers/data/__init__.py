"""From files to images, by one way:

    file → grey, as stored → ink, 0 to 255 → three levels

load.py      lists the files (files.py), and tells from their names what they are (layout.py)
formats/     a reader for each format gives the grey and the labels (stored.py, labels.py)
learn.py     finds out from the training images how all images are to be read
ink.py       the one rule from grey to ink (frame.py, ground.py, clutter.py); faults.py checks it
assemble.py  applies the rule, deals with odd images (odd.py), and makes the Dataset (dataset.py)
new.py       takes images without labels the same way (size.py); photo/ finds a digit in a photo

builtin.py, download.py and cache.py provide the data sets that go by a name.
"""
