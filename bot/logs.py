"""Logging that keeps secrets and message text out."""

import json
import logging
import re
import sys
import traceback
import warnings
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from bot.errors import FootnoteError

_SECRET = re.compile(r"(?:xox[a-z]|xapp|sk-ant)-[\w.-]+|(?<=ticket=)[\w-]+|(?<=://)[^/\s:@]*:[^/\s]+(?=@)")


# The id of the request that the current task is working on. It is added to each log line.
current_request_id: ContextVar[str] = ContextVar("current_request_id", default="")
# The keys of a log call's `extra` that are written out.
_FIELDS = ("question", "kind", "outcome", "footnotes", "seconds", "dollars", "jobs", "replica")


class RedactingFormatter(logging.Formatter):
    """Formats log records as text or JSON, with secrets masked and without the text of foreign exceptions."""

    def __init__(self, *, as_json: bool = False) -> None:
        super().__init__()
        self._as_json = as_json

    def formatException(self, ei: Any) -> str:
        """Format the traceback and the exception's type. Only our own messages are kept: others can quote user data."""
        kind, error, frames = ei
        detail = f": {error}" if isinstance(error, FootnoteError) else ""
        return "".join(traceback.format_tb(frames)) + f"{kind.__name__}{detail}"

    def format(self, record: logging.LogRecord) -> str:
        fields = {"question": current_request_id.get()} if current_request_id.get() else {}
        fields |= {name: getattr(record, name) for name in _FIELDS if hasattr(record, name)}
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = _SECRET.sub("[secret]", record.getMessage())
        trace = (
            _SECRET.sub("[secret]", self.formatException(record.exc_info))
            if record.exc_info and record.exc_info[0]
            else ""
        )
        if self._as_json:
            head = {"time": moment, "level": record.levelname, "logger": record.name, "message": message}
            return json.dumps(head | fields | ({"exception": trace} if trace else {}))
        line = " ".join(
            [moment, record.levelname, f"{record.name}:", message, *(f"{k}={v}" for k, v in fields.items())]
        )
        return f"{line}\n{trace}".rstrip()


def start_logging(level: str, log_format: str = "text") -> None:
    """Configure logging. `level` applies only to Footnote, because below WARNING the SDKs log whole payloads."""
    handler = logging.StreamHandler()
    handler.setFormatter(
        RedactingFormatter(as_json=log_format == "json" or (log_format == "auto" and not sys.stderr.isatty()))
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(level)
    # Pydantic's warnings quote a response whenever Claude sends a value that the SDK does not know yet.
    warnings.filterwarnings("ignore", "Pydantic serializer warnings")
