"""Checks against other people's recorded data, which is kept outside the project: `make corpus DATA=...`."""

import os
from pathlib import Path

DATA = Path(os.environ["DATA"]).absolute()


def pytest_generate_tests(metafunc):
    if "data" in metafunc.fixturenames:
        assert (DATA / "claude-responses").is_dir(), f"{DATA} holds no claude-responses folder"
        metafunc.parametrize("data", [DATA], ids=[""])
