"""One checksum for data sets, runs and files."""

import hashlib


def checksum(*parts: object) -> str:
    """The SHA-256 of bytes as they are, and of anything else as Python prints it."""
    state = hashlib.sha256()
    for part in parts:
        state.update(part if isinstance(part, bytes) else repr(part).encode())
    return state.hexdigest()
