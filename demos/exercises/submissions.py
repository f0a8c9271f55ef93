"""Every file that was handed in, out of its folders and zips, or the reason why it is no answer."""

import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from .catalog import Exercise
from .sources import ENDING, decoded

MB = 10**6
LARGEST_ZIP, MOST_FILES, DEEPEST = 500 * MB, 20_000, 4  # unpacked, with the zips inside it
LARGEST_FILE = 20 * MB
OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".egg", ".alz")
NOT_CODE = "It is not a .py file, a notebook or a zip."
HIDDEN = "Its name starts with . or __, as those of hidden and system files do."


@dataclass(eq=False)
class Submission:
    file: str  # as it is shown; for a file in a zip, class.zip/kim/cube.py
    path: Path | None = None  # where it can be read, if it is to be marked
    why_not: str = ""
    skipped: bool = False  # it is no answer, so that it cannot be marked is no failure
    exercise: Exercise | None = None  # the one that it plainly answers
    exercises: Sequence[Exercise] = ()  # with any others, for each of which it is listed again

    @property
    def answers(self) -> str:
        return self.exercise.name if self.exercise else ""

    @cached_property
    def names(self) -> list[str]:
        """Of its folders and zips, and then its own."""
        return [decoded(os.fsencode(name)) for name in Path(self.file).parts]


def submissions(paths: Iterable[Path], scratch: Path) -> list[Submission]:
    """Zips are unpacked into `scratch` under new names, so none in them can lead elsewhere."""
    numbers = count()
    found: dict[str, Submission] = {}
    for path in (path.expanduser() for path in paths):
        if not path.exists() and Path(f"{path}.py").is_file():  # `check cube`, after `start cube`
            path = Path(f"{path}.py")
        for file in _walk(path) if path.is_dir() else [_named(path)]:
            for submission in Unpacker(scratch, numbers).opened(file):
                found.setdefault(submission.file, submission)
    return list(found.values())


def _named(path: Path) -> Submission:
    """A file that was asked for by name is never skipped."""
    if not path.is_file():
        return Submission(str(path), why_not="There is no such file.")
    if path.suffix not in ("", ".txt") and (no_answer := _no_answer(str(path))):
        return Submission(str(path), why_not=no_answer.why_not)
    return Submission(str(path), path)


def _walk(folder: Path) -> Iterator[Submission]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        paths = []
        yield Submission(str(folder), why_not=f"The folder cannot be read: {error.strerror}.")
    for path in paths:
        if _is_hidden(path.name):
            yield Submission(str(path), why_not=HIDDEN, skipped=True)
        elif path.is_dir() and path.is_symlink():
            yield Submission(str(path), why_not="It is a link to a folder.", skipped=True)
        elif path.is_dir():
            yield from _walk(path)
        else:
            yield _no_answer(str(path)) or _named(path)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__")) and name not in (".", "..")


def _is_zip(file: str) -> bool:
    return file.lower().endswith(".zip")


def _no_answer(file: str) -> Submission | None:
    if file.lower().endswith(OTHER_ARCHIVES):
        return Submission(file, why_not="Only zips are opened. Unpack it, and mark it again.")
    if ENDING.search(file) or _is_zip(file):
        return None
    return Submission(file, why_not=NOT_CODE, skipped=True)


class Unpacker:
    """Opens one file. A zip and all the zips inside it share one allowance."""

    def __init__(self, scratch: Path, numbers: Iterator[int]) -> None:
        self.scratch, self.numbers = scratch, numbers
        self.bytes_left, self.files_left = LARGEST_ZIP, MOST_FILES

    def opened(self, submission: Submission, depth: int = 0) -> list[Submission]:
        file, path = submission.file, submission.path
        if path and _is_zip(file):
            try:
                with ZipFile(path) as archive:
                    return list(self._members(archive, file, depth + 1))
            except (BadZipFile, OSError, ValueError, NotImplementedError) as error:
                return [Submission(file, why_not=f"The zip was not opened: {error}.")]
        if path and path.stat().st_size > LARGEST_FILE:
            return [Submission(file, why_not=f"It is larger than {LARGEST_FILE // MB} MB.")]
        return [submission]

    def _members(self, archive: ZipFile, file: str, depth: int) -> Iterator[Submission]:
        members = sorted((_name_of(x), n, x) for n, x in enumerate(archive.infolist()))
        members = [member for member in members if not member[0].endswith("/")]
        size = sum(member.file_size for *_, member in members)
        if size > self.bytes_left or len(members) > self.files_left or depth > DEEPEST:
            raise ValueError(
                f"the limits are {LARGEST_ZIP // MB} MB unpacked, {MOST_FILES:,} files and "
                f"{DEEPEST} zips deep, counting the zips around it"
            )
        if not members:
            raise ValueError("it is empty")
        self.bytes_left -= size
        self.files_left -= len(members)
        seen: set[str] = set()
        for name, _, member in members:
            names = name.split("/")
            if hidden := [n for n, name in enumerate(names, 1) if _is_hidden(name)]:
                yield Submission("/".join([file, *names[: hidden[0]]]), None, HIDDEN, True)
                continue
            copies = (f"{file}{f' ({n})' if n else ''}/{name}" for n in count())
            seen.add(shown := next(x for x in copies if x not in seen))  # a zip may repeat a name
            yield from self.opened(_no_answer(shown) or self._copy(archive, member, shown), depth)

    def _copy(self, archive: ZipFile, member: ZipInfo, file: str) -> Submission:
        if member.flag_bits & 1:
            return Submission(file, why_not="The zip has a password.")
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others are read without bound
            return Submission(file, why_not="It is packed in an unusual way. Unpack the zip first.")
        ending = ENDING.search(file)
        name = Path(ENDING.sub("", file)).name  # which tracebacks should show
        stem = re.sub(r"[^A-Za-z0-9]+", "_", name)[-30:]
        path = self.scratch / f"{next(self.numbers)}_{stem}.{ending[1] if ending else 'zip'}"
        try:
            with archive.open(member) as packed, path.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        except (BadZipFile, EOFError, zlib.error) as error:
            return Submission(file, why_not=f"The zip is damaged here: {error}.")
        return Submission(file, path)


def _name_of(member: ZipInfo) -> str:
    is_utf8 = member.flag_bits & 0x800
    name = decoded(member.orig_filename.encode("utf-8" if is_utf8 else "cp437"))
    return name.replace("\\", "/").lstrip("/")
