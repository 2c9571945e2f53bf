"""What a check is, and the three ways in which one can end."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.errors import FootnoteError
from bot.text.characters import one_line

HOLDS, FAILS, UNSETTLED = "holds", "does not hold", "not settled"


class Unsettled(FootnoteError):
    """What was seen says nothing either way."""


@dataclass(frozen=True)
class Check:
    """`run` returns whether the assumption in its docstring holds, and what it saw."""

    run: Callable
    part: str
    needs_person: bool = False

    @property
    def name(self):
        return self.run.__name__.replace("_", "-")

    @property
    def assumption(self):
        return self.run.__doc__.partition("\n")[0]


async def settle(check, bench):
    try:
        holds, seen = await check.run(bench)
    except Exception as error:
        return UNSETTLED, cause_of(error)
    return HOLDS if holds else FAILS, seen


def cause_of(error):
    """A library's own text can quote an address or a token, so only its type is given."""
    if not isinstance(error, FootnoteError):
        return f"{type(error).__name__} was raised"
    detail = getattr(error, "detail", "") if str(error) in ("rejected", "too_large") else ""
    return f"{error}: {one_line(detail, 300)}" if detail else str(error)


async def as_the_stand_in(cases, rule, refusal):
    """Whether the service refuses just those `cases` that the stand-in's `rule` does."""
    holds, seen = True, []
    for label, case in cases.items():
        refused = await refusal(case)
        differs = bool(refused) != bool(rule(case))
        holds &= not differs
        seen.append(f"{label}: {f'refused ({refused})' if refused else 'accepted'}" + ", unlike the stand-in" * differs)
    return holds, "; ".join(seen)
