"""PDF pages drawn piece by piece, in 10-point type whose every character is 5 points wide."""

from bot.sources.extract.formats import extract
from tests.sources.extract.files import drawn_pdf


def at(x, y, text, size=10):
    return f"BT /F1 {size} Tf {x} {y} Td <{text.encode('utf-16-be').hex()}> Tj ET "


def column(x, y, *lines, size=10):
    return "".join(at(x, y - 1.2 * size * index, line, size) for index, line in enumerate(lines))


def rule(x, y, to_x, to_y):
    return f"0.5 w {x} {y} m {to_x} {to_y} l S "


def rows(xs, y, *cells, right=False):
    """A table without rules, whose rows are 16 points apart."""
    return "".join(
        at(x - (5 * len(text) if right and x != xs[0] else 0), y - 16 * index, text)
        for index, row in enumerate(cells)
        for x, text in zip(xs, row, strict=False)
        if text
    )


def grid(xs, ys):
    return "".join(rule(x, ys[0], x, ys[-1]) for x in xs) + "".join(rule(xs[0], y, xs[-1], y) for y in ys)


def read(*pages):
    return extract(drawn_pdf(*pages))


def annotated(page, *annotations, entries="", in_form=False):
    """A one-page PDF with these annotations, of which the widgets are its form's fields."""
    references = " ".join(f"{50 + index} 0 R" for index in range(len(annotations)))
    objects = "".join(f"{50 + index} 0 obj\n<< {each} >>\nendobj\n" for index, each in enumerate(annotations))
    if in_form:
        head = "/Subtype /Form /BBox [0 0 612 792] /Matrix [1 0 0 1 0 -100] /Resources << /Font << /F1 3 0 R >> >>"
        objects += f"40 0 obj\n<< {head} /Length {len(page)} >>\nstream\n{page}\nendstream\nendobj\n"
    data = drawn_pdf("1 0 0 1 30 0 cm /X Do" if in_form else page, catalogue=f"/AcroForm << /Fields [{references}] >>")
    own = f"/Annots [{references}] {entries} /Resources << /XObject << /X 40 0 R >>"
    return data.replace(b"/Resources <<", own.encode(), 1).replace(b"trailer\n", f"{objects}trailer\n".encode())
