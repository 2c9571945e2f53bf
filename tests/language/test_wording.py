import re
from typing import get_args

import pytest

from bot.errors import Failure
from bot.language.wording import catalogues
from bot.report import Notice, Problem


def test_every_code_has_a_catalogue_entry():
    partial = {"cut", "no_text", "passages", "picture", "picture_pages"}
    needed = {
        "failure": get_args(Failure),
        "notice": get_args(Notice),
        "reason": get_args(Problem),
        "remedy": set(get_args(Problem)) - partial,
    }
    assert {f"{section}.{code}" for section, codes in needed.items() for code in codes} <= set(catalogues()["en"])
    assert set(catalogues()["he"]) == set(catalogues()["en"])


@pytest.mark.parametrize("language", catalogues())
def test_translation_keeps_the_placeholders(language):
    for key, text in catalogues()[language].items():
        assert set(re.findall(r"{\w*}", text)) == set(re.findall(r"{\w*}", catalogues()["en"][key])), key
