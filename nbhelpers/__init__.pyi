from .analysis.evaluation import evaluate
from .analysis.evidence import evidence_map, imagine
from .analysis.predictions import compare
from .analysis.run import Evaluation
from .data.dataset import Dataset, Split
from .data.load import load_dataset
from .data.new import load_images
from .errors import InputError
from .features import FeatureSet, Patches, Pixels, Ternary
from .model import NaiveBayes
from .predict.files import load_model, save_model
from .predict.predictor import Predictor
from .predict.training import train_model
from .recipes.boosting import BoostedBayes
from .recipes.classifier import ImageClassifier
from .recipes.factory import make_classifier
from .recipes.names import FEATURE_SETS

__all__ = [
    "FEATURE_SETS",
    "BoostedBayes",
    "Dataset",
    "Evaluation",
    "FeatureSet",
    "ImageClassifier",
    "InputError",
    "NaiveBayes",
    "Patches",
    "Pixels",
    "Predictor",
    "Split",
    "Ternary",
    "compare",
    "evaluate",
    "evidence_map",
    "imagine",
    "load_dataset",
    "load_images",
    "load_model",
    "make_classifier",
    "save_model",
    "train_model",
]
