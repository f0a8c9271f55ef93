"""Reads printed arithmetic as a student with a calculator would. It knows nothing of arcgrad."""

import re
from decimal import Decimal

import numpy as np

NUMBER = r"\d+(?:\.\d+)?(?:e-?\d+)?"
NAMED = r"[∂…ᵇˣʷ]|\\partial|(?<![a-df-zA-Z])[a-dnvwxyL](?![a-zA-Z])|σ(?!\()|tanh(?!\()"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺⁽⁾ⁿᵃ"
GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*)\}"
SIGNS = {"times": "×", "approx": "≈", "odot": "⊙", "otimes": "⊗", "sigma": "σ", "Sigma": "Σ"}
SIGNS |= {"le": "≤", "ge": "≥", "ldots": "…", "infty": "inf", "left": "", "right": "", "quad": ""}


def softmax(x, axis=-1):
    return np.exp(x - np.logaddexp.reduce(x, axis, keepdims=True))


def placed(x, index, shape):
    zeros = np.zeros(shape)
    np.add.at(zeros, index, x)
    return zeros


KEYS = {**vars(np), "softmax": softmax, "placed": placed, "total": np.sum, "F": np.float64}
KEYS |= {"σ": lambda x: 1 / (1 + np.exp(-x)), "ReLU": lambda x: np.maximum(x, 0)}
KEYS |= {"reshape": lambda x, shape: np.reshape(x, np.int_(shape)), "norm": np.linalg.norm}
KEYS |= {"max": lambda x, *y: np.maximum(x, *y) if y else np.max(x)}
KEYS |= {"min": lambda x, *y: np.minimum(x, *y) if y else np.min(x)}


def from_latex(latex):
    text = re.sub(r"\{\\times \}10\^\{(-?\d+)\}", r"e\1", latex)
    text = text.replace(r"\mathbin{@}", "@").replace(r"^{\top}", "ᵀ")
    text = re.sub(r"\{\\Sigma \}_\{(\d)\}", lambda found: "Σ" + chr(0x2080 + int(found[1])), text)
    for pattern, plain in [
        (rf"\\frac{GROUP}{GROUP}", r"((\1)/(\2))"),
        (rf"\\sqrt{GROUP}", r"sqrt(\1)"),
        (rf"\\text{GROUP}", r"\1"),
        (rf"\^{GROUP}", r"^(\1)"),
    ]:
        while re.search(pattern, text):
            text = re.sub(pattern, plain, text)
    text = re.sub(r"\\([a-zA-Z]+) ?", lambda found: SIGNS.get(found[1], found[0]), text)
    return (
        text.replace("{", "(")
        .replace("}", ")")
        .replace("&", "")
        .replace("\\\\", "")
        .replace("\\ ", "")
    )


def calculate(side, shape=None):
    code = side.strip().translate(str.maketrans({"−": "-", "×": "*", "⊙": "*", "·": "*"}))
    lowered = str.maketrans(RAISED, "0123456789-+()na")
    code = re.sub(f"[{RAISED}]+", lambda found: f"^({found[0].translate(lowered)})", code)
    code = re.sub(rf"√({NUMBER}|inf|nan)", r"sqrt(\1)", code).replace("√", "sqrt")
    code = re.sub(r"\|([^|]*)\|", r"abs(\1)", code).replace("^", "**").replace("ᵀ", ".T")
    code = code.replace(" = ", " == ").replace("≤", "<=").replace("≥", ">=")
    code = re.sub(r"^(.*?)(?: added up)? at (\[.*\]), else 0$", rf"placed(\1, s_\2, {shape})", code)
    code = re.sub(r"(?<![\]\[=_)])(?<!\], )(\[\[.*?\]\]|\[[^][:]*\])", r"array(\1)", code)
    code = re.sub(r"Σ([₀₁])", lambda found: f"(lambda x: total(x, {ord(found[1]) - 0x2080}))", code)
    code = re.sub(r"(?<![\w.])(\d+\.\d+(e-?\d+)?|\d+e-?\d+)", r"F(\1)", code)
    code = re.sub(r"((?:\*\*|/)\(?)(-?\d+)(?![\w.])", r"\1F(\2)", code)  # so that 1/0 is inf
    code = re.sub(r"(.*) ⊗ (.*)", r"outer(\1, \2)", code).replace("Σ", "total")
    with np.errstate(all="ignore"):
        return np.asarray(eval(_chosen(code), dict(KEYS)), dtype=float)


def _chosen(code):
    """`a if c, else b` as `where(c, a, b)`. It reaches to the brackets around it."""
    while (middle := code.find(" if ")) >= 0:
        start, end = _bracket(code, middle, -1) + 1, _bracket(code, middle, 1)
        condition, otherwise = code[middle + 4 : end].split(", else ", 1)
        condition = " & ".join(f"({test})" for test in condition.split(" and "))
        code = f"{code[:start]}where({condition}, {code[start:middle]}, {otherwise}){code[end:]}"
    return code


def _bracket(code, at, step):
    depth = 0
    while 0 <= at < len(code) and (depth := depth + step * {"(": 1, ")": -1}.get(code[at], 0)) >= 0:
        at += step
    return at


def sides_of(chain):
    """The sides, and the signs between them. An = within brackets or an `if` is a comparison."""
    pieces, depth = [""], 0
    for piece in re.split(r"( [=≈] )", chain):
        is_open = depth or pieces[-1].count(" if ") > pieces[-1].count(", else ")
        if piece in (" = ", " ≈ ") and not is_open:
            pieces += [piece.strip(), ""]
        else:
            pieces[-1] += piece
            depth += piece.count("(") - piece.count(")")
    return pieces[::2], pieces[1::2]


def check(chain, digits=4):
    """Hold each side without a name against the last. Returns how many there were."""
    sides, signs = sides_of(chain)
    if "array(" in sides[-1]:
        return 0
    answer = calculate(sides[-1])
    written = re.findall(f"{NUMBER}|inf|nan", sides[-1].replace("−", "-"))
    last = [10.0 ** Decimal(x).as_tuple().exponent if x[0].isdigit() else 0 for x in written]
    checked = 0
    for i, side in enumerate(sides[:-1]):
        if re.search(NAMED, side):
            continue
        got = calculate(side, answer.shape)
        assert got.size == answer.size, chain
        for x, y, unit in zip(got.ravel(), answer.ravel(), last):
            room = unit / 2 * (1 + 1e-6) + 1e-13 * abs(y)
            if y == 0 and type(digits) is int:  # to significant digits, only 0 is 0
                room = 0
            elif "≈" in signs[i:]:
                room = max(room, abs(y) * max(0.0101, 5 * 10.0**-digits * (type(digits) is int)))
            assert x == y or abs(x - y) <= room or (np.isnan(x) and np.isnan(y)), chain
        checked += 1
    return checked
