"""From files to a Dataset of pixels as they are stored.

    file → values as stored → ink, 0 to 255 → three levels

load.py           load_dataset, and its options
detect.py         tells a path's format from its files' names, and calls a reader
formats/          a reader for each format
assemble.py       makes the Dataset (dataset.py) of what a reader found
preprocessing.py  the scale, polarity and thresholds, which are alike for the whole data set
new.py            reads images without labels the same way; photo/ finds a digit in a photo
flatten.py        cleans photographed writing, as a step of a classifier and for photo/

builtin.py, download.py and cache.py provide the data sets that go by a name.
"""
