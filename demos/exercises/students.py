"""Whose each file is, by the names that course sites give, or else by its folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from os.path import commonprefix
from typing import NamedTuple

from .sources import ENDING
from .submissions import Submission

# Kim Minsu_123_assignsubmission_file/cube.py, or ..._file_cube.py
MOODLE = re.compile(r"(?P<name>.+?)_((?P<id>\d+)_)?assignsubmission_[a-z]+_?(?P<file>.*)")
# kimminsu_LATE_123_45678_cube-1.py, or kimminsu_123_text.html
CANVAS = re.compile(
    r"(?P<name>[\w-]*?)_(?P<late>(?i:late)_)?(?P<id>\d+)_"
    r"(\d{3,}_|(?=(text|link)\.html))(?P<file>.+)"
)
# LATE_anon_a1B2c_45678_cube.py
ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon_(?P<id>[^\W_]{5}))_(\d+_)?(?P<file>.+)")
# Homework 3_mkim2_attempt_2026-10-05-23-41-07_cube.py
BLACKBOARD = re.compile(r".+_(?P<name>(?P<id>[^_]+))_attempt_\d{4}(-\d\d){5}_?(?P<file>.*)")
# 123-45678 - Minsu Kim - Oct 6, 2026 901 AM/cube.py, or ... AM - cube.py
BRIGHTSPACE = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) - .+?\d ?[AP]M( - )?(?P<file>.*)")
SITES = [MOODLE, BLACKBOARD, BRIGHTSPACE, ANONYMOUS, CANVAS]


class Student(NamedTuple):
    student: str = ""  # a file that seems to be nobody's, such as a README, has no name
    id: str = ""
    late: bool = False


def own_name(name: str) -> str:
    """What the student called the file, before a site renamed it."""
    match = _site_match([name])
    return match["file"] if match else name


def students_of(files: list[Submission]) -> list[Student]:
    found = dict(_by_site(files))
    others = [file for file in files if file not in found]
    if not all(file.skipped for file in others):
        top = _shared_folders(others)
        found |= {file: Student(name) for file, name in _by_folder(others, top, top)}
    return [found.get(file, Student()) for file in files]


def _by_site(files: list[Submission]) -> Iterator[tuple[Submission, Student]]:
    top, matches = _shared_folders(files), {}
    for file in files:
        # A plain folder around everything is the lecturer's, whatever it is called.
        around = [x for x in file.names[:top] if x.endswith(".zip") or "assignsubmission" in x]
        if match := _site_match(file.names[top:]) or _site_match(around):
            matches[file] = match
    # A class that was told to write hw_1_20261234_cube.py is not one student called hw.
    answers = Counter((x["name"], x["id"], file.answers) for file, x in matches.items())
    most = 1 if len({key[:2] for key in answers}) == 1 else 3
    crowds = {key[:2] for key, count in answers.items() if key[2] and count > most}
    for file, x in matches.items():
        if x.re is not CANVAS or (x["name"], x["id"]) not in crowds:
            yield file, Student(x["name"], x["id"] or "", bool(x.groupdict().get("late")))


def _shared_folders(files: list[Submission]) -> int:
    return len(commonprefix([file.names[:-1] for file in files]))  # noqa: RUF071 (of lists)


def _site_match(names: list[str]) -> re.Match[str] | None:
    return next(filter(None, (site.fullmatch(name) for site in SITES for name in names)), None)


def _by_folder(files: list[Submission], top: int, depth: int) -> Iterator[tuple[Submission, str]]:
    """A folder or zip is one student's, unless it answers an exercise twice: then look inside."""
    folders: dict[str, list[Submission]] = defaultdict(list)
    has_loose_code = False
    for file in files:
        if len(file.names) > depth + 1:
            folders[file.names[depth]].append(file)
        elif not file.skipped:
            has_loose_code = True
            signed = _name([*file.names[top:depth], _signature(file)])
            yield file, signed or _name(file.names[-2:-1] or file.names)
    for inside in folders.values():
        code = [file.answers for file in inside if not file.skipped]
        answers = list(filter(None, code)) or code
        if len(set(answers)) < len(answers):
            yield from _by_folder(inside, top, depth + 1)
        elif code or not has_loose_code:
            yield from ((file, _name(file.names[top : depth + 1])) for file in inside)


def _signature(file: Submission) -> str:
    """kim, of kim_cube.py."""
    stem = ENDING.sub("", file.names[-1])
    for exercise in file.exercises:
        words = exercise.name.replace("_", "[-_ ]")
        stem = re.sub(rf"(?i)(^|[-_ ]+){words}($|(?=[-_ ]))", "", stem).strip("-_ ")
    return stem


def _name(names: list[str]) -> str:
    return "/".join(re.sub(r"(?i)\.zip$", "", ENDING.sub("", name)) for name in names if name)
