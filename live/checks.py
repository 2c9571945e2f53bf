"""What a check is, and the three ways in which one can end."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.errors import FootnoteError
from bot.text.characters import one_line

HOLDS, FAILS, UNSETTLED = "holds", "does not hold", "not settled"


class Unsettled(FootnoteError):
    """Raised by a check whose observations neither confirm nor refute its assumption."""


@dataclass(frozen=True)
class Check:
    """A test of one assumption, stated in the docstring of `run`, which returns whether it holds and what it saw."""

    run: Callable
    part: str
    needs_person: bool = False

    @property
    def name(self):
        return self.run.__name__.replace("_", "-")

    @property
    def assumption(self):
        return self.run.__doc__.partition("\n")[0]


async def run_check(check, *targets):
    """Returns the verdict and what was seen. `targets` are the channel, or the services and perhaps the person."""
    try:
        holds, seen = await check.run(*targets)
    except Exception as error:
        return UNSETTLED, cause_of(error)
    return HOLDS if holds else FAILS, seen


def cause_of(error):
    """Describes an error. Of a library's only the type is given, since its text can quote an address or a token."""
    if not isinstance(error, FootnoteError):
        return f"{type(error).__name__} was raised"
    detail = getattr(error, "detail", "") if str(error) in ("rejected", "tool_rejected", "too_large") else ""
    return f"{error}: {one_line(detail, 300)}" if detail else str(error)


async def matches_stand_in(cases, rule, refusal):
    """Whether the service refuses just those `cases` that the stand-in's `rule` does."""
    holds, seen = True, []
    for label, case in cases.items():
        refused = await refusal(case)
        differs = bool(refused) != bool(rule(case))
        holds &= not differs
        outcome = f"refused ({refused})" if refused else "accepted"
        seen.append(f"{label}: {outcome}, unlike the stand-in" if differs else f"{label}: {outcome}")
    return holds, "; ".join(seen)
