import os

import pytest
from django.core.management import CommandError, call_command


def test_a_folder_whose_real_name_is_not_utf8_gives_no_500(agent, tmp_path):
    real = tmp_path / os.fsdecode("客户".encode("gbk"))
    real.mkdir()
    (tmp_path / "client").symlink_to(real)
    agent.client.raise_request_exception = False
    assert agent.request("/turns", cwd=str(tmp_path / "client")).status_code == 200


@pytest.mark.parametrize("words", [("search", "x", "--project", "~nosuchuser/x"), ("device", "revoke", "\udcff")])
def test_commands_give_no_traceback(store, words):
    with pytest.raises(CommandError):
        call_command(*words)


def test_forget_by_words_ignores_what_is_already_forgotten(agent):
    agent.tool("memory_forget", match=agent.remember("Always use pnpm."))
    agent.remember("Always use pnpm.")
    call_command("forget", "pnpm")
    assert agent.texts() == []
