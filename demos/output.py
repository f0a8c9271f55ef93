"""Filling a folder with generated files, without ever overwriting someone's work."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from nn.files import replacing

RECORD = ".arcgrad-written.json"  # the checksum of each file, as it was written


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Give a scratch folder to write into. Once the block has finished, its files go to `folder`.

    A file there that someone wrote or edited stays, and the new one is put beside it.
    """
    folder = folder.expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / RECORD
    written = json.loads(record.read_bytes()) if record.exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch)
        for new in sorted(path for path in Path(scratch).rglob("*") if path.is_file()):
            wanted = folder / new.relative_to(scratch)
            for target in _places(wanted):
                name = target.relative_to(folder).as_posix()
                if not target.exists() or _checksum(target) in (written.get(name), _checksum(new)):
                    break
            if target != wanted:
                print(f"Kept your {wanted}. The new one is {target.name}.")
            with replacing(target) as draft:
                shutil.copyfile(new, draft)
            written[name] = _checksum(new)
    with replacing(record) as draft:
        draft.write_text(json.dumps(written, indent=1, sort_keys=True), encoding="utf-8")


def _places(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}.new{n if n > 1 else ''}") for n in count(1))


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
