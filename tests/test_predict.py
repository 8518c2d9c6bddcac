import io

import numpy as np
import pandas as pd
import pytest
from helpers import GREYS, as_text, finish, start, succeed
from PIL import Image

from nbhelpers import make_classifier

NAMES = ["=1+1", "b", "猫"]


@pytest.fixture
def new(tmp_path, toy):
    """Six test images: two pictures, two rows of a table, and two in the course format."""
    (tmp_path / "scans").mkdir()
    for name, image in zip(["@a.png", "b.png"], toy.test.images, strict=False):
        Image.fromarray(~GREYS[image]).save(tmp_path / "scans" / name)
    pd.DataFrame(toy.test.images[2:4].reshape(2, -1)).add_prefix("pixel").to_csv(
        tmp_path / "test.csv", index=False
    )
    (tmp_path / "more").write_text(as_text(toy.test.images[4:6]))
    return tmp_path


@pytest.mark.parametrize("features", [None, "overlap-2x2"])
def test_each_image_gets_its_name_class_and_confidence(new, toy_folder, toy, features):
    options = [
        "--dataset",
        toy_folder,
        "--class-names",
        *NAMES,
        *["--features", features] * bool(features),
    ]
    done = succeed(
        "predict", "@a.png", "b.png", "../test.csv", "../more", *options, cwd=new / "scans"
    )
    table = pd.read_csv(io.StringIO(done.stdout))
    model = make_classifier(features or "best", calibrate=True).fit(
        toy.train.images, toy.train.labels
    )
    proba = model.predict_proba(toy.test.images[:6])
    assert list(table) == ["image", "predicted", "confidence"]
    assert table.image.tolist() == [
        "'@a.png",
        "b.png",
        "../test.csv:1",
        "../test.csv:2",
        "../more:1",
        "../more:2",
    ]
    assert table.predicted.tolist() == [["'=1+1", "b", "猫"][c] for c in proba.argmax(axis=1)]
    np.testing.assert_allclose(table.confidence, proba.max(axis=1), atol=1e-4)


@pytest.mark.parametrize("harm", ["blank", "broken"])
def test_a_bad_picture_is_named_and_nothing_is_guessed(new, toy_folder, harm):
    Image.new("L", (8, 9), 255).save(path := new / "scans/bad.png")
    if harm == "broken":
        path.write_bytes(path.read_bytes()[:30])
    done = finish(start("predict", "scans", "--dataset", toy_folder, cwd=new))
    assert (done.returncode, done.stdout) == (2, "")
    assert "bad.png" in done.stderr
