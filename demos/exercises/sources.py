"""The code in a script or a notebook, read alike on every version of Python."""

import codecs
import json
import re
import unicodedata
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from textwrap import dedent
from tokenize import TokenError, generate_tokens

# Mail and course sites add .txt, and number a second upload just before it: cube.py-1.txt.
ENDING = re.compile(r"\.(py|ipynb)(([- ]\(?\d+\)?)?\.(txt|json))?$", re.IGNORECASE)
RUNS_ITS_CELL = ("time", "capture", "prun", "writefile", "file")  # of IPython's %% magics
MAGIC = re.compile(r"(\s*)(?:%time\s+(.*)|([\w, ]+=\s*)?[%!?].*|[\w.]+\?+\s*|pip install .*)")


def is_notebook(path: Path) -> bool:
    ending = ENDING.search(path.name)
    return ending is not None and ending[1].lower() == "ipynb"


def cells_of(path: Path) -> list[str]:
    """A notebook's code cells as plain Python. A script is one cell."""
    if not is_notebook(path):
        return [_text(path.read_bytes())]
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return [_python("".join(x["source"])) for x in cells if x["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError("The notebook is damaged. Save it again from Jupyter or Colab.") from None


def _text(data: bytes) -> str:
    with suppress(SyntaxError, UnicodeDecodeError):
        return decode_source(data)  # UTF-8, or what its first lines declare
    return re.sub(r"\r\n?", "\n", decoded(data))


def decoded(data: bytes) -> str:
    """macOS writes UTF-8 letter by letter, and Windows UTF-16 or its own code page."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    with suppress(UnicodeDecodeError):
        return unicodedata.normalize("NFC", data.decode())
    with suppress(UnicodeDecodeError):
        # cp949 would also make a syllable of the "ül" in Müller, so ask for a common one.
        if re.search("[가-힣]", data.decode("euc-kr", "ignore")):
            return data.decode("cp949")
    return data.removeprefix(codecs.BOM_UTF8).decode("cp850")


def _python(cell: str) -> str:
    """Magics and shell lines are never run."""
    cell = re.sub(r"\r\n?", "\n", cell)
    if magic := re.match(r"\s*%%(\w+).*", cell):
        cell = cell[magic.end() :] if magic[1] in RUNS_ITS_CELL else ""
    lines = dedent(cell).split("\n")
    for n, line in enumerate(lines):
        if (magic := MAGIC.fullmatch(line)) and _starts_a_statement(lines[:n]):
            lines[n] = magic[1] + (magic[2] or "pass")
            if line.endswith("\\") and not magic[2]:  # the next line is part of it
                lines[n + 1 : n + 2] = [f"{magic[1]}!{rest}" for rest in lines[n + 1 : n + 2]]
    return "\n".join(lines)


def _starts_a_statement(before: list[str]) -> bool:
    """False inside brackets and strings, where a line may well begin with % or !=."""
    try:
        list(generate_tokens(iter(f"{line}\n" for line in before).__next__))
    except (TokenError, SyntaxError):
        return False
    return True
