"""Every setting, read from the environment and from `.env` in the working folder."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.errors import SettingsError
from bot.report import Mode
from bot.text.urls import is_web_url

ENV_FILE = Path(".env")
# Windows editors begin a UTF-8 file with a byte order mark.
ENV_ENCODING = "utf-8-sig"


def _split_list(value: str) -> list[str]:
    return [name for name in re.split(r"[,;\s]+", value) if name]


def _domains(value: str) -> list[str]:
    domains = [name.lower().encode("idna").decode() for name in _split_list(value)]
    for domain in domains:
        if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*", domain):
            raise ValueError(
                f"{domain!r} is not a domain. Write it like example.com, with no scheme, path or *; "
                "subdomains are included"
            )
    return domains


def _hosts(value: str) -> list[str]:
    hosts = [name.lower() for name in _split_list(value)]
    urls = [f"http://[{host}]" if host.count(":") > 1 and "[" not in host else f"http://{host}" for host in hosts]
    for host, url in zip(hosts, urls, strict=True):
        if not is_web_url(url) or re.search(r"[/*@?#]", host):
            raise ValueError(
                f"{host!r} is not a host. Write it like wiki.corp.example or 10.0.0.5:8080, with no scheme, path or *"
            )
    return [url.removeprefix("http://") for url in urls]


def _endpoint(value: str) -> str:
    if not is_web_url(value):
        raise ValueError("must be an http:// or https:// URL")
    return value.rstrip("/") + "/"


def _token(value: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", value.get_secret_value()):
        raise ValueError("holds a space or a character that no token has. Copy it again")
    return value


def _database(value: str) -> str:
    if re.match(r"postgres(?:ql)?(?:\+psycopg)?://", value):
        return "postgresql+psycopg://" + value.partition("://")[2]
    if not re.fullmatch(r"sqlite:///[^?]+", value) or value.endswith(":memory:"):
        raise ValueError(
            "must name a SQLite file, like sqlite:////var/lib/footnote/footnote.sqlite, "
            "or a PostgreSQL database, like postgresql://user:password@host/footnote"
        )
    return value


def _ids(pattern: str, example: str) -> BeforeValidator:
    """A validator for a list of Slack ids that each match `pattern`."""

    def parse(value: str) -> list[str]:
        ids = _split_list(value)
        if wrong := next((name for name in ids if not re.fullmatch(pattern, name)), None):
            raise ValueError(f"{wrong!r} is not an id. Slack shows it in the details or the profile, like {example}")
        if not ids:
            raise ValueError("lists nobody. Leave it empty to allow everyone")
        return ids

    return BeforeValidator(parse)


def _prices(value: str) -> dict[str, tuple[float, float]]:
    entries = [re.fullmatch(r"\s*(\S+?)\s*=\s*(\d*\.?\d+)\s*/\s*(\d*\.?\d+)\s*", entry) for entry in value.split(",")]
    if not all(entry and float(entry[2]) and float(entry[3]) for entry in entries):
        raise ValueError("write each like my-model=2/10: dollars for a million tokens in, and out, both above zero")
    return {entry[1]: (float(entry[2]), float(entry[3])) for entry in entries if entry}


Domains = Annotated[list[str], NoDecode, BeforeValidator(_domains)]
Endpoint = Annotated[str, AfterValidator(_endpoint)]
Token = Annotated[SecretStr, AfterValidator(_token)]


def _setting(name: str, default: Any, description: str, **limits: Any) -> Any:
    return Field(default, validation_alias=name, description=description, **limits)


class Settings(BaseSettings):
    """Footnote's configuration. Each field names its environment variable and describes itself."""

    model_config = SettingsConfigDict(
        env_file=ENV_FILE,
        env_file_encoding=ENV_ENCODING,
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
        validate_default=False,
    )

    slack_bot_token: Token | None = _setting("SLACK_BOT_TOKEN", None, "The app's Bot User OAuth Token (xoxb-...).")
    slack_app_token: Token | None = _setting(
        "SLACK_APP_TOKEN", None, "An app-level token with the connections:write scope (xapp-...)."
    )
    slack_signing_secret: Token | None = _setting(
        "SLACK_SIGNING_SECRET", None, "Without an app token: take Slack's requests over HTTP, at /slack/events."
    )
    anthropic_api_key: Token | None = _setting("ANTHROPIC_API_KEY", None, "A Claude API key.")
    anthropic_workspace_id: str = _setting(
        "ANTHROPIC_WORKSPACE_ID",
        "",
        "For a key that is tied to no workspace: the one to use (wrkspc_...).",
        pattern=r"^[\w-]*$",
    )
    slack_api_url: Endpoint = _setting(
        "SLACK_API_URL", "https://slack.com/api/", "Another Slack endpoint: GovSlack, a gateway or a stand-in."
    )
    anthropic_base_url: Endpoint = _setting(
        "ANTHROPIC_BASE_URL", "https://api.anthropic.com/", "Another Claude endpoint: a gateway or a stand-in."
    )
    model: str = _setting("FOOTNOTE_MODEL", "claude-sonnet-5-6", "The model that researches and writes.")
    fast_model: str = _setting(
        "FOOTNOTE_FAST_MODEL",
        "claude-haiku-5-5",
        "The model that scans long sources, transcribes pictures, and is the second reader.",
    )
    fallback_model: str = _setting(
        "FOOTNOTE_FALLBACK_MODEL", "claude-sonnet-5", "The model that is asked when another refuses, or off."
    )
    allowed_domains: Domains = _setting(
        "FOOTNOTE_ALLOWED_DOMAINS", [], "Comma-separated. Search and read only these domains and their subdomains."
    )
    blocked_domains: Domains = _setting(
        "FOOTNOTE_BLOCKED_DOMAINS", [], "Comma-separated. Never search or read these. Set one list at most."
    )
    allow_external: bool = _setting(
        "FOOTNOTE_ALLOW_EXTERNAL", False, "Answer people from other organisations (Slack Connect)."
    )
    allowed_channels: Annotated[list[str], NoDecode, _ids(r"[CDG][A-Z0-9]+|dm", "C0123ABCD")] = _setting(
        "FOOTNOTE_ALLOWED_CHANNELS", [], "Comma-separated channel ids, and dm for direct messages. Answer only there."
    )
    allowed_users: Annotated[list[str], NoDecode, _ids(r"[UW][A-Z0-9]+", "U0123ABCD")] = _setting(
        "FOOTNOTE_ALLOWED_USERS", [], "Comma-separated member ids. Answer only these people."
    )
    question_cap: float = _setting(
        "FOOTNOTE_QUESTION_CAP_USD", 1, "Dollars that one question may spend.", gt=0, allow_inf_nan=False
    )
    deep_cap: float = _setting(
        "FOOTNOTE_DEEP_CAP_USD", 5, "Dollars that one deep research may spend.", gt=0, allow_inf_nan=False
    )
    daily_cap: float = _setting("FOOTNOTE_DAILY_CAP_USD", 10, "Dollars that one person may spend in a day (UTC).", gt=0)
    monthly_cap: float = _setting(
        "FOOTNOTE_MONTHLY_CAP_USD", 500, "Dollars that the workspace may spend in a calendar month.", gt=0
    )
    prices: Annotated[dict[str, tuple[float, float]], NoDecode, BeforeValidator(_prices)] = _setting(
        "FOOTNOTE_PRICES", {}, "Comma-separated, like my-model=2/10: dollars for a million tokens in, and out."
    )
    retention_days: float = _setting(
        "FOOTNOTE_RETENTION_DAYS", 30, "Days after which questions, sources and reports are deleted.", gt=0, le=36_500
    )
    downloads: bool = _setting(
        "FOOTNOTE_DOWNLOADS", True, "Download documents and long pages. If false, only Slack and Claude are contacted."
    )
    private_hosts: Annotated[list[str], NoDecode, BeforeValidator(_hosts)] = _setting(
        "FOOTNOTE_PRIVATE_HOSTS", [], "Comma-separated. Hosts with private addresses that anyone who asks may read."
    )
    source_chars: int = _setting(
        "FOOTNOTE_SOURCE_CHARS", 100_000, "The most characters of one source given to Claude at once.", ge=1_000
    )
    dynamic_filtering: bool = _setting(
        "FOOTNOTE_DYNAMIC_FILTERING", False, "Let Claude filter fetched pages in its sandbox."
    )
    deadline_seconds: float = _setting(
        "FOOTNOTE_DEADLINE_SECONDS", 300, "The longest that one question's research may take, retries included.", gt=0
    )
    concurrency: int = _setting(
        "FOOTNOTE_CONCURRENCY",
        50,
        "Questions researched at once by one process. One person gets at most four fifths.",
        ge=1,
    )
    database_url: Annotated[str, AfterValidator(_database)] = _setting(
        "FOOTNOTE_DATABASE_URL",
        "",
        "sqlite:///PATH, or postgresql://… for replicas. By default a file in the user's data folder.",
        repr=False,
    )
    port: int | None = _setting(
        "FOOTNOTE_PORT", None, "For /healthz, /metrics and HTTP mode, where it is 3000 unless set.", ge=1, le=65_535
    )
    host: str = _setting("FOOTNOTE_HOST", "0.0.0.0", "The address on which that port is opened.")
    log_format: Annotated[Literal["auto", "json", "text"], BeforeValidator(str.lower)] = _setting(
        "FOOTNOTE_LOG_FORMAT", "auto", "json, text, or auto: text in a terminal and JSON lines elsewhere."
    )
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = _setting(
        "FOOTNOTE_LOG_LEVEL", "INFO", "DEBUG, INFO, WARNING or ERROR. No level logs secrets or message text."
    )

    @model_validator(mode="after")
    def _one_domain_list(self) -> Self:
        if self.allowed_domains and self.blocked_domains:
            raise ValueError("Set FOOTNOTE_ALLOWED_DOMAINS or FOOTNOTE_BLOCKED_DOMAINS, not both: Claude refuses both")
        return self

    def allows(self, user: str, channel: str, *, direct: bool) -> bool:
        """Whether the lists of allowed users and channels let this person ask in this conversation."""
        places = {channel, "dm"} if direct else {channel}
        in_place = not self.allowed_channels or not places.isdisjoint(self.allowed_channels)
        return in_place and (not self.allowed_users or user in self.allowed_users)

    def fallback_for(self, model: str) -> str | None:
        """The model to ask when `model` refuses, if there is one."""
        return None if self.fallback_model.lower() in ("off", model) else self.fallback_model

    def cap_of(self, mode: Mode) -> float:
        """The most that one question of this mode may spend, in dollars."""
        return self.deep_cap if mode == "deep" else self.question_cap

    def require(self, *names: str) -> list[str]:
        """Return the values of the named secrets, or raise SettingsError if any is not set."""
        if missing := [name.upper() for name in names if not getattr(self, name)]:
            raise SettingsError(f"Not set: {', '.join(missing)}. Run `footnote setup`, or see .env.example.")
        return [getattr(self, name).get_secret_value() for name in names]

    @property
    def formatted_caps(self) -> dict[str, str]:
        """Each spending cap formatted as dollars, keyed by its placeholder in the catalogues."""
        return {
            name: f"${getattr(self, name):,.2f}" for name in ("question_cap", "deep_cap", "daily_cap", "monthly_cap")
        }

    @property
    def database(self) -> Path | str:
        """A SQLite file, or the URL of a PostgreSQL database."""
        if self.database_url.startswith("postgres"):
            return self.database_url
        if self.database_url:
            return Path(os.path.expanduser(self.database_url.removeprefix("sqlite:///"))).absolute()
        return user_data_path("footnote") / "footnote.sqlite"


def load_settings(**overrides: Any) -> Settings:
    """Read the settings. `overrides` are keyed by variable name, and win over the environment."""
    try:
        return Settings(**overrides)
    except ValidationError as error:
        # Pydantic's own text repeats the value, which may be a secret.
        problems = [
            ": ".join([*map(str, problem["loc"][:1]), problem["msg"].removeprefix("Value error, ")])
            for problem in error.errors()
        ]
        raise SettingsError(".\n".join(problems) + ".") from None
    except UnicodeError:
        raise SettingsError(f"{ENV_FILE} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise SettingsError(f"{ENV_FILE} cannot be read: {error.strerror}.") from None
