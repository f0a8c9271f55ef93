"""Filling a folder with generated files, without ever overwriting someone's work."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
    try:
        written = json.loads(record.read_bytes()) if record.exists() else {}
    except ValueError:
        raise OSError(f"{record} is damaged. Delete it, and no file there is replaced.") from None

    def name(path: Path) -> str:
        return path.relative_to(folder).as_posix()

    def keep(new: Path, wanted: Path) -> None:
        checksum = _checksum(new)
        target = place_for(wanted, lambda old: _checksum(old) in (written.get(name(old)), checksum))
        with replacing(target) as draft:
            shutil.copyfile(new, draft)
        written[name(target)] = checksum

    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch)
        for new in sorted(path for path in Path(scratch).rglob("*") if path.is_file()):
            keep(new, folder / new.relative_to(scratch))
    with replacing(record) as draft:
        draft.write_text(json.dumps(written, indent=1, sort_keys=True), encoding="utf-8")


def place_for(wanted: Path, is_ours: Callable[[Path], bool]) -> Path:
    """`wanted`, or a name beside it if someone's work is there. The user is told of that."""
    target, copies = wanted, 0
    while target.exists() and not is_ours(target):
        copies += 1
        target = wanted.with_stem(f"{wanted.stem}.new{copies if copies > 1 else ''}")
    if copies:
        print(f"Kept your {wanted}. The new one is {target.name}.")
    return target


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
