"""Marks written out: for a terminal, as JSON, as a spreadsheet, and for Gradescope."""

import csv
import io
import json
import re
from collections import defaultdict
from textwrap import indent

from .marks import Mark, messages, total

# What a spreadsheet would take for a formula, a number, a date or a truth value.
MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
NOT_TEXT = re.compile(rf"[\W\d_]|(true|false)\s*$|({MONTHS})[a-z]*\W*\d", re.IGNORECASE)
LONGEST_CELL = 32_000  # Excel's limit, nearly
SIGNS = {True: "✓", False: "✗", None: "·"}


def as_text(mark: Mark) -> str:
    if mark["skipped"]:
        return _printable(f"SKIP  {mark['file']}: {mark['problems'][0]}")
    name = f" ({mark['exercise']})" if mark["exercise"] else ""
    points = f"  {mark['points']:g}/{mark['possible']:g}" if mark["parts"] else ""
    heading = f"{'PASS' if mark['passed'] else 'FAIL'}  {mark['file']}{name}{points}"
    parts = mark["parts"] if len(mark["parts"]) > 1 and not mark["passed"] else []
    lines = [f"{SIGNS[part['passed']]} {part['name']}" for part in parts] + messages(mark)
    return _printable("\n".join([heading, *(indent(line, "      ") for line in lines)]))


def as_json(marks: list[Mark]) -> str:
    ours = "skipped", "is_answer"
    return json.dumps(
        [{k: x for k, x in mark.items() if k not in ours} for mark in marks], indent=2
    )


def as_csv(marks: list[Mark]) -> bytes:
    """A row for each student, and a column for each part."""
    students: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark["student"] or not mark["skipped"]:
            students[mark["student"] or mark["file"], mark["id"]].append(mark)
    columns = _parts(marks)
    text = io.StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    headings = ["student", "id", "late", "points", "possible", *columns, "files", "messages"]
    table.writerow(map(_cell, headings))
    for (name, id), files in sorted(students.items()):
        counted = _counted(files)
        parts = _parts(counted)
        table.writerow(
            [
                _cell(name),
                int(id) if re.fullmatch(r"[1-9]\d{,14}", id) else _cell(id),
                "late" if any(mark["late"] for mark in counted or files) else "",
                total(parts.values(), "points"),
                total(columns.values(), "possible"),
                *(round(parts[x]["points"], 6) if x in parts else "" for x in columns),
                _cell("\n".join(dict.fromkeys(mark["file"] for mark in counted))),
                _cell("\n".join(_remarks(files, counted))),
            ]
        )
    return text.getvalue().encode("utf-8-sig")  # without the BOM, Excel garbles Korean


def as_gradescope(marks: list[Mark]) -> bytes:
    """One student's files, with a test for each part."""
    counted = _counted(marks)
    tests = [
        {
            "name": name,
            "score": round(part["points"], 6),
            "max_score": round(part["possible"], 6),
            "status": "passed" if part["passed"] else "failed",
            "output": "Not reached." if part["passed"] is None else "\n".join(part["problems"]),
            "output_format": "text",
        }
        for name, part in _parts(counted).items()
    ]
    output = "\n".join(_remarks(marks, counted)) if marks else "No file was handed in."
    results = {"score": total(counted, "points"), "output": output, "output_format": "text"}
    return json.dumps({**results, "tests": tests}, indent=2).encode()


def _counted(marks: list[Mark]) -> list[Mark]:
    """Of one student's files, the best for each exercise. Of equals, an answer, and on time."""
    ranked = sorted(marks, key=lambda x: (x["points"], x["is_answer"], not x["late"]))
    best = {mark["exercise"]: mark for mark in ranked if mark["parts"]}
    return [mark for mark in marks if mark is best.get(mark["exercise"])]


def _parts(marks: list[Mark]) -> dict[str, Mark]:
    return {f"{mark['exercise']}: {x['name']}": x for mark in marks for x in mark["parts"]}


def _remarks(marks: list[Mark], counted: list[Mark]) -> list[str]:
    lines = []
    for mark in marks:
        texts = messages(mark)
        if mark["parts"] and not any(mark is x for x in counted):
            texts = [f"Its {mark['points']:g} points do not count, as another file's do."]
        elif not mark["parts"]:
            texts = [f"Not marked. {text}" for text in texts]
        elif rest := [part["name"] for part in mark["parts"] if part["passed"] is None]:
            texts.append(f"Not reached: {'; '.join(rest)}.")
        name = re.split(r"[/\\]", mark["file"])[-1]
        lines += [f"{name}: {text}" if len(marks) > 1 else text for text in texts]
    return lines


def _printable(text: str) -> str:
    """Without the control characters and broken letters that a name or a message may bring."""
    return re.sub(r"[\0-\b\v-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


def _cell(text: str) -> str:
    return ("'" if NOT_TEXT.match(text) else "") + _printable(text)[:LONGEST_CELL]
