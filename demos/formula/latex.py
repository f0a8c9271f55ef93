"""LaTeX, as it is copied from a paper or from Wikipedia, in the signs that it would show."""

import re
import unicodedata

GREEK = {
    (str.title if letter.isupper() else str.lower)(unicodedata.name(letter).split()[-1]): letter
    for letter in "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ"
} | {"lambda": "λ", "Lambda": "Λ"}  # Unicode spells it lamda
COMMANDS = {
    **GREEK,
    **{"varepsilon": "ε", "varphi": "φ", "vartheta": "θ", "ell": "ℓ", "infty": "∞", "top": "ᵀ"},
    **{"cdot": "·", "times": "×", "div": "/", "odot": "⊙", "circ": "⊙", "ast": "*", "sqrt": "√"},
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "lt": "<", "gt": ">", "sum": "Σ"},
    **dict.fromkeys(["|", "Vert", "lVert", "rVert"], "‖"),
    **dict.fromkeys(["vert", "lvert", "rvert"], "|"),
    **dict.fromkeys(["frac", "dfrac", "tfrac", "cfrac"], r"\frac"),
    **{"{": "(", "}": ")", "_": "_", "intercal": "ᵀ"},
}
ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "overline": "\u0304"}
LOWERED = str.maketrans("+-0123456789", "₊₋₀₁₂₃₄₅₆₇₈₉")
LOOKS = r"left|right|[bB]igg?[lr]?|(?:display|text)style|limits|q?quad"
FONTS = r"math[a-z]+|text[a-z]{0,2}|operatorname|boldsymbol|bm|vec"


def is_latex(text: str) -> bool:
    return bool(re.search(r"[\\{$]|\^T +\w", text))


def as_shown(text: str) -> str:
    r"""`\hat{y}_{1} \cdot x` as `ŷ_1 · x`. Braces still group, and \frac is left to the parser."""
    text = text[max(text.find(r"{\displaystyle"), 0) :]  # Wikipedia puts a flat copy before it
    text = re.sub(r"^\s*\{\\displaystyle(.*)\}[\s.,]*$", r"\1", text, flags=re.DOTALL)
    text = re.sub(r"\\begin\{[bp]?matrix\}(.*?)\\end\{\w+\}", _matrix, text, flags=re.DOTALL)
    text = re.sub(r"\\(?:begin|end)\{(?:equation|align)\*?\}|\$", " ", text)
    text = re.sub(rf"\\(?:(?:{LOOKS})(?![a-zA-Z])|[][(),;:! ])", " ", text)
    text = re.sub(rf"\\(?:{FONTS})\s*(?:\{{\s*(\\?\w+)\s*\}}|\s(\w))", r" \1\2", text)
    text = re.sub(r"\\([a-zA-Z]+|.)(?=\s*(_?))", _command, text)
    text = re.sub(rf"\\(?:wide)?({'|'.join(ACCENTS)})\s*(?:\{{\s*(\w)\s*\}}|(\w))", _accent, text)
    text = re.sub(r"\^\s*(?:\{\s*ᵀ\s*\}|ᵀ)", "ᵀ", text)
    text = re.sub(r"\^\s*T", "^{T}", text)
    text = re.sub(r"\\frac\s*(\d)\s*(\d)", r"\\frac{\1}{\2}", text)
    text = re.sub(r"\{\s*([^\W\d]\u0302?)\s*\}(?=\s*_)", r"\1", text)
    return re.sub(r"\s*_\s*\{\s*(\w[-+,\w ]*)\}", _index, text).strip()


def _index(found: re.Match[str]) -> str:
    """It is part of the name: h_{t-1} is h_t₋₁, and w_{i,j} is w_ij."""
    first, *shift = re.split(r"(?=[-+])", re.sub("[, ]", "", found[1]))
    return f"_{first}{''.join(shift).translate(LOWERED)} "


def _command(found: re.Match[str]) -> str:
    name, has_subscript = found.groups()
    if name in COMMANDS or name.removeprefix("wide") in ACCENTS or not name.isalpha():
        return COMMANDS.get(name, found[0])
    return f" {name}" if has_subscript else f" {name} "  # a function, such as \ln


def _accent(found: re.Match[str]) -> str:
    return (found[2] or found[3]) + ACCENTS[found[1]]


def _matrix(found: re.Match[str]) -> str:
    rows = [row.replace("&", " , ") for row in found[1].split("\\\\") if row.strip()]
    is_vector = len(rows) == 1 or "&" not in found[1]
    return f"[{' , '.join(rows if is_vector else (f'[{row}]' for row in rows))}]"
