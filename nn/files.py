"""Saving that cannot leave half a file behind."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` only once the block has finished."""
    path = Path(path).expanduser().resolve()
    if path.is_dir():
        raise IsADirectoryError(f"cannot save to {path}: it is a folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.urandom(6).hex()}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
