"""Start the bot: the same as `footnote serve`."""

from bot.cli import app

if __name__ == "__main__":
    app(["serve"])
