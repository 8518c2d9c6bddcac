"""Each slip's name, what the program does, and what it should do."""

LIKELIHOOD = "P(F = v | c) = (count + k) / (N + kV)"
SCORE = "log P(c) + Σ log P(F = v | c)"
PRIOR = "P(c) is the class's share of the training images: N / total."
ADD_K = f"Add k to every count: {LIKELIHOOD}."
ADD_KV = f"Each of the V values gains k, so {LIKELIHOOD}."

SLIPS = {
    "no-prior": f"The prior is left out, or is the same for every class. {PRIOR}",
    "prior-not-logged": f"The prior is added without its logarithm. The score is {SCORE}.",
    "prior-as-count": f"The prior is a count. That changes every score, but no label. {PRIOR}",
    "prior-smoothed": f"The prior is smoothed as well, which does little harm. {PRIOR}",
    "wrong-prior": f"The prior is not the assignment's. It enters the score once, and {PRIOR}",
    "k-not-kv": f"The denominator gains k where kV belongs. {ADD_KV}",
    "no-kv": f"The counts gain k, but the denominator gains nothing. {ADD_KV}",
    "values-seen": "V is the number of values that were seen in training. "
    "It must count every value that a feature could take.",
    "wrong-v": "V is wrong. It is the number of values that one feature can take: "
    "2 for a pixel, 3 for a ternary pixel, and 2^(nm) for an n×m patch.",
    "all-images": "The counts are divided by the number of all training images. "
    f"In {LIKELIHOOD}, N is the number of images of class c alone.",
    "wrong-denominator": f"The denominator is not N + kV. {ADD_KV}",
    "wrong-numerator": f"k is added in the wrong place. Add it before dividing: {LIKELIHOOD}.",
    "no-smoothing": f"Nothing is smoothed, so one unseen value rules a class out. {ADD_K}",
    "zeros-only": f"Only the counts of 0 are smoothed. {ADD_K}",
    "zeros-skipped": f"A value that a class never showed is skipped, as if certain. {ADD_K}",
    "ink-only": "Only the features that hold ink enter the score. "
    "Blank ones are evidence too: each adds log P(F = 0 | c).",
    "no-logs": f"The likelihoods are added up, not their logarithms. The score is {SCORE}.",
    "integer-scores": "The score is kept in an integer, so each term loses its decimals. "
    "Keep it in a double or a float, and in NumPy start from np.zeros(n).",
    "underflow": "A product of probabilities gets too small to be told from 0. "
    f"Add their logarithms instead: the score is {SCORE}.",
    "grey-as-blank": "Grey pixels (+) are read as background. Both + and # are ink.",
    "grey-as-third-value": "Grey (+) and black (#) are counted apart. In this feature set, both "
    "are the same value. If you meant ternary pixels, check with the feature set ternary.",
    "line-end-as-pixel": "The end of each line is read as one more pixel, which does little "
    "harm. Remove the newline, and keep the spaces.",
    "patch-swapped": "A patch's rows and columns are swapped. An n×m patch has n rows.",
    "wrong-stride": "The patches overlap where they should be disjoint, or the other way round. "
    "Overlapping n×m patches step by 1, and disjoint ones by n rows and m columns.",
    "last-missed": "The last row or column of features is missed. "
    "An n×m patch fits while i + n ≤ height and j + m ≤ width. A pixel is 1×1.",
    "training-off-by-one": "Each training image is paired with its neighbour's label. "
    "Image i goes with label i, and neither file has a header.",
    "test-off-by-one": "Each test image's result stands in its neighbour's place. "
    "Result i belongs to test image i.",
    "last-image-lost": "The last image of a file is never used. A loop that stores an image when "
    "the next one begins must store the last one after it ends.",
    "class-off-by-one": "Each label names the class next to the right one. "
    "Where positions count from 1, as in R or MATLAB, the label is the best position − 1.",
    "matrix-transposed": "The confusion matrix has the predicted classes as its rows. "
    "Row r, column c is about the images of class r that were classified as c.",
    "matrix-by-columns": "The confusion matrix is divided by the wrong totals. "
    "Divide row r by the number of test images of class r.",
    "matrix-empty-diagonal": "The confusion matrix counts only the mistakes. "
    "Count the correctly classified images too, on its diagonal.",
}
