"""The command `nbhelpers download`."""

from argparse import Namespace

from ..data.builtin import data_folder
from ..data.download import download as download_into
from .exit_codes import DONE


def download(_: Namespace) -> int:
    download_into(data_folder())
    print(f"The course's digits and faces are in {data_folder()}")
    return DONE
