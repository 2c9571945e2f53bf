import asyncio
import sys

from bot.errors import SettingsError
from bot.logs import start_logging
from bot.settings import load_settings
from live.person import Person
from live.plan import read_options
from live.run import run

sys.stdout.reconfigure(encoding="utf-8")
start_logging("ERROR")
try:
    sys.exit(asyncio.run(run(read_options(), load_settings(), Person())))
except SettingsError as error:
    print(error, file=sys.stderr)
    sys.exit(2)
except KeyboardInterrupt:
    sys.exit(130)
