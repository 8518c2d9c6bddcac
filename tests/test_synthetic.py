import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from nbhelpers import load_images, make_classifier, train_model
from nbhelpers.data.grey import to_levels
from nbhelpers.data.new import read_each
from nbhelpers.data.photo.digit import inked, is_centred
from nbhelpers.predict.synthetic import PRINTED, WRITTEN, synthetic_digits, with_synthetic, written

FEATURES = "deskew+ferns-512x6+boost"
OTHER_STYLES = [  # straight strokes, as a mouse draws them
    (1, [[(0, 50), (40, 0), (42, 100)]]),
    (1, [[(0, 70), (45, 0), (50, 100)]]),
    (1, [[(5, 28), (35, 0), (35, 100)], [(5, 100), (65, 100)]]),
    (4, [[(50, 100), (50, 0), (0, 62), (62, 62)]]),
    (7, [[(0, 0), (60, 0), (30, 100)], [(15, 52), (78, 50)]]),
    (9, [[(55, 40), (20, 45), (2, 25), (20, 0), (55, 8), (56, 70), (38, 100), (0, 90)]]),
]


@pytest.fixture(scope="module")
def model(sample):
    return train_model(sample, FEATURES, 1)


def test_synthetic_digits_are_in_the_form_of_the_training_images():
    ink, digits = synthetic_digits()
    assert np.bincount(digits).tolist() == [WRITTEN + PRINTED] * 10
    assert np.mean([is_centred(image) for image in ink]) > 0.98
    assert len({image.tobytes() for image in ink}) == len(ink)
    assert (written(0, np.random.default_rng(0)) == ink[0]).all()


def test_they_join_only_digits_and_leave_the_data_as_it_is(sample, toy):
    assert with_synthetic(toy) is toy.train
    before = sample.digest()
    assert (with_synthetic(sample).images[: len(sample.train)] == sample.train.images).all()
    assert sample.digest() == before


def test_they_teach_other_styles_and_cost_next_to_nothing(sample, model):
    plain = make_classifier(FEATURES, 1).fit(sample.train.images, sample.train.labels)
    digits = [digit for digit, _ in OTHER_STYLES]
    drawings = to_levels(np.array([inked(list(map(np.array, paths))) for _, paths in OTHER_STYLES]))
    assert model.predict(drawings).tolist() == digits != plain.predict(drawings).tolist()
    test = sample.test.images, sample.test.labels
    assert model.classifier.score(*test) > plain.score(*test) - 0.01


def typed(text):
    page = Image.new("L", (300, 200), 255)
    ImageDraw.Draw(page).text((150, 100), text, 0, ImageFont.load_default(120), "mm")
    return page


def test_print_in_another_font_is_read(model):
    answers = model.answers(load_images([typed(str(digit)) for digit in range(10)], like=model))
    assert "".join(answers.predicted) == "0123456789"
    assert answers.unsure.sum() <= 1


def test_letters_and_pairs_of_digits_are_unsure(model):
    texts = ["H", "K", "M", "W", "R", "25", "70", "13", "88"]
    answers = model.answers(load_images(list(map(typed, texts)), like=model))
    assert answers.unsure.all()
    assert (answers.confidence <= 0.5).all()


def test_real_digits_are_seldom_unsure_and_very_seldom_sure_and_wrong(sample, model):
    answers = model.answers(sample.test.images)
    wrong = answers.predicted != sample.test.labels.astype(str)
    assert answers.unsure.mean() < 0.06
    assert wrong[answers.unsure].mean() > 5 * wrong.mean()
    assert (wrong & (answers.confidence > 0.9)).mean() < 0.005


def test_an_answer_does_not_depend_on_the_images_beside_it(sample, model):
    together, alone = model.answers(sample.test.images[:50]), model.answers(sample.test.images[:1])
    assert together.iloc[0].tolist() == pytest.approx(alone.iloc[0].tolist())


@pytest.mark.parametrize(
    "lines",
    [
        [[(0, y), (300, y + 15)] for y in (50, 130)],
        [[(0, at), (300, at + 5)] for at in range(20, 300, 60)]
        + [[(at, 0), (at - 3, 200)] for at in range(20, 300, 60)],
        [[(8, 0), (10, 192), (300, 190)]],
    ],
    ids=["ruled", "squared", "a cell's corner"],
)
def test_an_empty_page_is_never_a_sure_digit(model, lines):
    page = Image.new("L", (300, 200), 225)
    for line in lines:
        ImageDraw.Draw(page).line(line, 170, 2)
    [seen] = read_each(page, model.input_format)
    assert seen.error or model.answers(to_levels(seen.ink[None])).unsure.all()
