# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The chat recipe, as it is typed. It needs a newer tokenizers than transformers takes."""

import subprocess
import sys

import pytest

import chat


@pytest.mark.parametrize("devices", ["1", "3"])
def test_the_chat_remembers(devices):
    questions = "What is the capital of France?\r\n\nWhich river flows through that city?\n"
    command = [sys.executable, chat.__file__, "--devices", devices]
    answers = subprocess.check_output(command, input=questions, text=True)
    assert "Paris" in answers
    assert "Seine" in answers
