"""What a web page's form controls show."""

from selectolax.lexbor import LexborNode

from bot.sources.extract.formatting import checkbox

BOXES = 'input:is([type="checkbox" i], [type="radio" i])'
CONTROLS = 'input, select, [aria-checked]:is([role="checkbox"], [role="radio"], [role="switch"])'
_UNWRITTEN = ("hidden", "password", "file", "image", "range", "color")


def control_text(control: LexborNode) -> str:
    """A control's box, choice or value. A placeholder is no value."""
    if control.tag == "select":
        return ", ".join(option.attrs.sget("label") or option.text().strip() for option in _chosen(control))
    if control.tag != "input":
        return checkbox(control.attrs.sget("aria-checked") == "true")
    kind = control.attrs.sget("type").lower()
    if kind in ("checkbox", "radio"):
        return checkbox("checked" in control.attrs)
    return "" if kind in _UNWRITTEN else control.attrs.sget("value")


def _chosen(select: LexborNode) -> list[LexborNode]:
    """The selected options. A drop-down with none shows its first."""
    selected = select.css("option[selected]")
    if "multiple" in select.attrs:
        return selected
    is_drop_down = select.attrs.sget("size") in ("", "0", "1")
    return selected[-1:] or (select.css("option:not([disabled])")[:1] if is_drop_down else [])
