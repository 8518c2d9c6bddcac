"""Naive Bayes image classification, from ASCII digits to a PDF report."""

from .classifier import ImageClassifier
from .data.dataset import Dataset, Split
from .data.load import load_dataset
from .errors import InputError
from .evaluation import Evaluation, evaluate
from .evidence import evidence_map, imagine
from .features import FeatureSet, Patches, Pixels, Ternary
from .model import NaiveBayes
from .recipes import FEATURE_SETS, make_classifier

__all__ = [
    "FEATURE_SETS",
    "Dataset",
    "Evaluation",
    "FeatureSet",
    "ImageClassifier",
    "InputError",
    "NaiveBayes",
    "Patches",
    "Pixels",
    "Split",
    "Ternary",
    "evaluate",
    "evidence_map",
    "imagine",
    "load_dataset",
    "make_classifier",
]
