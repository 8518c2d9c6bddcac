import os
from pathlib import Path

import pytest
from helpers import make_arrays, write_course
from hypothesis import settings

from nbhelpers import load_dataset
from nbhelpers.data.builtin import course_source
from nbhelpers.report.kernels import Kernels

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["NBHELPERS_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    if "NBHELPERS_DATA" in os.environ:  # some tests change the working folder
        os.environ["NBHELPERS_DATA"] = str(Path(os.environ["NBHELPERS_DATA"]).absolute())


@pytest.fixture(scope="session")
def course():
    if not (course_source("digits") and course_source("faces")):
        pytest.skip("no course data: run `make data`, or set NBHELPERS_DATA")
    return {name: load_dataset(name) for name in ("digits", "faces")}


@pytest.fixture(scope="session")
def sample():
    return load_dataset("sample")


@pytest.fixture(scope="session")
def toy():
    return load_dataset(make_arrays())


@pytest.fixture
def toy_folder(tmp_path):
    return write_course(tmp_path / "toy", make_arrays())


@pytest.fixture(scope="module")
def kernels():
    """One warm kernel, for tests that run small notebooks."""
    with Kernels(env={"NBHELPERS_LISTINGS": ""}) as kernels:
        yield kernels
