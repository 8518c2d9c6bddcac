import io
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import GREYS, as_text, finish, start, succeed
from PIL import Image
from sklearn.datasets import load_digits

from nbhelpers import InputError, load_dataset, load_images, train_model
from nbhelpers.cli import predict as command
from nbhelpers.cli.arguments import parse_arguments
from nbhelpers.data.grey import LEVEL_INK
from nbhelpers.plots import tiles
from nbhelpers.predict.sheet import SIDE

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
    answers = train_model(load_dataset(toy_folder), features).answers(toy.test.images[:6])
    assert list(table) == ["image", "predicted", "confidence", "unsure"]
    assert table.image.tolist() == [
        "'@a.png",
        "b.png",
        "../test.csv:1",
        "../test.csv:2",
        "../more:1",
        "../more:2",
    ]
    assert table.predicted.tolist() == [["'=1+1", "b", "猫"][int(c)] for c in answers.predicted]
    np.testing.assert_allclose(table.confidence, answers.confidence, atol=1e-4)
    assert table.unsure.tolist() == answers.unsure.tolist()


@pytest.fixture
def run(new, toy_folder, monkeypatch, capsys):
    """Call a command in this process, where model.npz was trained: (exit code, stdout, stderr)."""
    monkeypatch.chdir(new)

    def run(*words):
        args = parse_arguments(list(map(str, words)))
        return getattr(command, args.command)(args), *capsys.readouterr()

    assert (
        run("train", "--dataset", toy_folder, "--features", "pixels", "--out", "model.npz")[0] == 0
    )
    return run


def test_a_saved_model_answers_as_training_afresh_does_with_the_data_gone(run, toy_folder):
    _, afresh, _ = run("predict", "scans", "more", "--dataset", toy_folder, "--features", "pixels")
    shutil.rmtree(toy_folder)
    assert run("predict", "scans", "more", "--model", "model.npz") == (0, afresh, "")
    assert len(afresh.splitlines()) == 5


@pytest.mark.parametrize("harm", ["broken", "missing"])
def test_a_bad_picture_is_named_and_the_others_are_answered(run, new, harm):
    Image.new("L", (8, 9), 255).save(path := new / "bad.png")
    if harm == "broken":
        path.write_bytes(path.read_bytes()[:30])
    else:
        path.unlink()
    _, clean, _ = run("predict", "scans", "--model", "model.npz")
    code, out, err = run("predict", "bad.png", "scans", "--model", "model.npz")
    assert (code, out) == (2, clean)
    assert "bad.png" in err


def test_nothing_is_trained_if_nothing_can_be_read(new, toy_folder):
    done = finish(start("predict", "missing.png", "--dataset", toy_folder, cwd=new))
    assert (done.returncode, done.stdout) == (2, "")
    assert "missing.png" in done.stderr
    assert "Training" not in done.stderr


@pytest.mark.parametrize("option", ["--k 1", "--dataset sample", "--class-names a b c", "--seed 0"])
def test_what_the_model_settled_cannot_be_given_again(run, option):
    with pytest.raises(InputError, match=f"{option.split()[0]} was settled"):
        run("predict", "scans", "--model", "model.npz", *option.split())


def test_train_refuses_a_bad_place_before_it_reads_the_data(run, new):
    for out, cause in ("test.csv", "not a model"), ("test.csv/model.npz", "cannot be written"):
        with pytest.raises(InputError, match=cause):
            run("train", "--dataset", "missing", "--out", out)


def test_show_never_replaces_a_picture_but_its_own(run, new):
    before = (new / "scans/b.png").read_bytes()
    with pytest.raises(InputError, match="is kept"):
        run("predict", "more", "--model", "model.npz", "--show", "scans/b.png")
    assert (new / "scans/b.png").read_bytes() == before
    first = run("predict", "scans", "--model", "model.npz", "--show", "scans/seen.png")
    assert run("predict", "scans", "--model", "model.npz", "--show", "scans/seen.png") == first
    assert Image.open(new / "scans/seen.png").width > 300


def test_confidence_is_near_the_accuracy_on_very_small_images():
    digits = load_digits()
    data = load_dataset((digits.images, digits.target))
    answers = train_model(data, "overlap-2x2").answers(data.test.images)
    accuracy = (answers.predicted == data.test.labels.astype(str)).mean()
    assert accuracy - 0.12 < answers.confidence.mean() < accuracy
    assert answers.unsure.mean() < 0.2


@pytest.mark.parametrize("features", ["overlap-2x2", "flatten+overlap-2x2", "grey-ferns-64x6"])
def test_an_image_that_does_not_suit_the_model_is_unsure(sample, features):
    paper = np.random.default_rng(0).integers(190, 194, (1000, 28, 28))
    photos = np.uint8(paper - sample.test.grey // 2)
    data = load_dataset((photos, sample.test.labels))
    model = train_model(data, features, 1)
    stripes = np.uint8(190 - 100 * (np.indices((28, 28)).sum(axis=0) % 6 < 2))
    for odd in np.uint8(paper[0]), np.full((28, 28), 254, np.uint8), stripes:
        assert model.answers(load_images(odd, like=model)).unsure.all()
    assert model.answers(load_images(photos[::5], like=model)).unsure.mean() < 0.3


def test_show_draws_each_picture_beside_what_the_model_saw(run, new, toy, monkeypatch):
    drawn, draw = [], tiles.draw_tiles
    monkeypatch.setattr(tiles, "draw_tiles", lambda *given: drawn.extend(given[0]) or draw(*given))
    _, out, _ = run("predict", "missing.png", "scans", "--model", "model.npz", "--show", "seen.png")
    missing, *pairs = drawn
    assert missing.caption == "missing.png\nnot read"
    rows = pd.read_csv(io.StringIO(out)).itertuples()
    for tile, row, levels in zip(pairs, rows, toy.test.images[:2], strict=True):
        assert tile.caption.startswith(f"{Path(row.image).name}\n{row.predicted} (")
        middles = np.ix_(*(((np.arange(n) + 0.5) * SIDE / 9).astype(int) for n in levels.shape))
        assert (tile.image[:, :SIDE][middles] == GREYS[levels]).all()
        assert (tile.image[:, -SIDE:][middles] == LEVEL_INK[levels]).all()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_utf8_costs_no_row(run, new):
    (new / "scans/b.png").rename(new / "scans/caf\udce9.png")
    code, out, _ = run("predict", "scans", "--model", "model.npz", "--show", "seen.png")
    assert (code, len(out.splitlines())) == (0, 3)
    assert r"caf\udce9.png" in out
