"""Equations on one line: Office's, and the MathML of web pages."""

from xml.etree.ElementTree import Element

from bot.sources.extract.formatting import bracketed, superscript
from bot.sources.extract.office.package import xml_value

_AS_MATHML = {"f": "mfrac", "sSup": "msup", "sSub": "msub", "sSubSup": "msubsup", "rad": "mroot", "limLow": "munder"}
_ROWS = {"m": "; ", "eqArr": "; ", "mr": ", ", "mtable": "; ", "mtr": ", ", "func": " "}


def linear_mathml(tag: str, parts: list[str]) -> str:
    """A MathML element on one line, given the text of its children."""
    match tag, [part.strip() for part in parts]:
        case "mfrac", [above, below]:
            return f" {bracketed(above)}/{bracketed(below)} "  # The spaces keep 3½ from becoming 31/2.
        case "msup", [base, power]:
            return base + _power(power)
        case "msub" | "munder", [base, index]:
            return base + _index(index)
        case "msubsup" | "munderover", [base, index, power]:
            return f"{base}{_index(index)}{_power(power)} "
        case "mroot", [base, degree]:
            return f" {superscript(degree)}√{bracketed(base)} "
        case "msqrt", _:
            return linear_mathml("mroot", ["".join(parts), ""])
        case _:
            return _ROWS.get(tag, "").join(parts)


def office_equation(equation: Element) -> str:
    return " ".join(_linear(equation).split())


def _linear(element: Element) -> str:
    tag = element.tag
    if tag == "t":
        return element.text or ""
    parts = [_linear(child) for child in element if not child.tag.endswith("Pr") and child.tag != "del"]
    if tag == "d":
        signs = (("begChr", "("), ("sepChr", "|"), ("endChr", ")"))
        opening, between, closing = (_sign(element, name, usual) for name, usual in signs)
        return opening + between.join(parts) + closing
    if tag == "nary":
        return linear_mathml("msubsup", [_sign(element, "chr", "∫"), *parts[:-1]]) + "".join(parts[-1:])
    if tag in ("acc", "bar"):
        return "".join(parts) + _sign(element, "chr", "\u0302" if tag == "acc" else "\u0305")
    if tag in ("sPre", "limUpp"):
        return " ".join(parts)
    return linear_mathml(_AS_MATHML.get(tag, tag), parts[::-1] if tag == "rad" else parts)


def _sign(element: Element, name: str, usual: str) -> str:
    sign = xml_value(element, f"{element.tag}Pr/{name}")
    return usual if sign is None else sign


def _power(power: str) -> str:
    return shown if (shown := superscript(power)) != power or not power.isalpha() else f"^{bracketed(power)}"


def _index(index: str) -> str:
    return index and f"_{bracketed(index)}"
