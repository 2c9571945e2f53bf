"""Logging that keeps secrets and message text out."""

import logging
import re
import traceback
import warnings
from typing import Any

from bot.errors import FootnoteError

_SECRET = re.compile(r"(?:xox[a-z]|xapp|sk-ant)-[\w.-]+|(?<=ticket=)[\w-]+")


class PrivateFormatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """The frames and the type. An exception's own text can quote whatever it choked on."""
        kind, error, frames = ei
        detail = f": {error}" if isinstance(error, FootnoteError) else ""
        return "".join(traceback.format_tb(frames)) + f"{kind.__name__}{detail}"

    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub("[secret]", super().format(record))


def start_logging(level: str) -> None:
    """`level` applies to Footnote alone: below WARNING the SDKs log whole payloads."""
    handler = logging.StreamHandler()
    handler.setFormatter(PrivateFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(level)
    # These quote a response whenever Claude sends a value that the SDK does not know yet.
    warnings.filterwarnings("ignore", "Pydantic serializer warnings")
