"""Prompts for the person at the terminal."""

import asyncio
import os
import sys

from live.checks import Unsettled


class Person:
    """The person running the checks. `present` is false if there is no terminal."""

    def __init__(self):
        self.present = bool(sys.stdin) and sys.stdin.isatty()

    async def ask(self, prompt):
        """Reads a line. Unlike `input`, it can be cancelled and does not block Slack's events."""
        print(prompt, end=" ", flush=True)
        loop, typed = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(sys.stdin, typed.set)
        try:
            await typed.wait()
        except asyncio.CancelledError:
            print()
            raise
        finally:
            loop.remove_reader(sys.stdin)
        return os.read(sys.stdin.fileno(), 4096).decode(errors="replace").strip()

    async def confirms(self, question):
        while answer := (await self.ask(f"{question} [y/n, or Enter to skip]")).lower():
            if answer in ("y", "yes", "n", "no"):
                return answer.startswith("y")
        raise Unsettled("skipped")
