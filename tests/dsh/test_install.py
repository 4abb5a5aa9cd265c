"""install-dsh and uninstall-dsh change our row of the user's patch file and nothing else."""

import json
from importlib.metadata import version

import pytest
from django.core.management import CommandError, call_command
from ruamel.yaml import YAML

from solopup_site.dsh_install import PLUGIN_FOLDER

THEIRS = """\
# 我的设置
- id: tools   # keep this
  config:
      mode: !!js process.env.DSH_TOOLS_MODE
      note: 'it is {{mine}}'
"""


@pytest.fixture
def patch(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    (tmp_path / "dsh").mkdir()
    return tmp_path / "dsh" / "cordis.patch.yml"


def rows(patch):
    return YAML().load(patch.read_text(encoding="utf-8"))


def our_config(patch):
    [entry] = [entry for row in rows(patch) for entry in row.get("insert", []) if entry["id"] == "solopup"]
    return entry["config"]


@pytest.mark.parametrize("text", [THEIRS, THEIRS.replace("\n", "\r\n"), "---\n  - id: a\n    disabled: true\n# end\n"])
def test_the_users_rows_are_kept_byte_for_byte(patch, settings, text):
    patch.write_bytes(text.encode())

    call_command("install_dsh")
    call_command("install_dsh")

    assert patch.read_bytes().startswith(text.encode())
    assert our_config(patch)["home"] == str(settings.SOLOPUP_HOME)
    call_command("uninstall_dsh")
    assert patch.read_bytes() == text.encode()


def test_what_the_user_added_after_our_row_stays_after_it(patch):
    call_command("install_dsh")
    later = "\n# off for now\n- id: solopup\n  disabled: true\n"
    patch.write_text(patch.read_text() + later)

    call_command("install_dsh", "--wait-ms", "800")

    assert our_config(patch)["waitMs"] == 800
    assert patch.read_text().endswith(later)
    call_command("uninstall_dsh")
    assert patch.read_text() == later


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("", []),
        ("# mine\n", []),
        ("# mine\n[]\n", []),
        ("\ufeff# mine\n- id: a", [{"id": "a"}]),
        ('# mine\n[{"id": "a", "disabled": true}]', [{"id": "a", "disabled": True}]),
    ],
)
def test_every_shape_of_file_stays_a_list(patch, text, left):
    patch.write_text(text, encoding="utf-8")

    call_command("install_dsh")
    assert our_config(patch)
    call_command("uninstall_dsh")

    assert rows(patch) == left
    assert ("# mine" in patch.read_text()) == ("# mine" in text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"- id: [unclosed", "line 1"),
        (b"id: a", "list of patch rows"),
        ("- id: 工具".encode("gbk"), "UTF-8"),
        (b"- insert:\n  - id: solopup\n  - id: mine\n", "a row of its own"),
    ],
)
@pytest.mark.parametrize("command", ["install_dsh", "uninstall_dsh"])
def test_a_file_that_cannot_be_changed_safely_is_left_alone(patch, command, content, cause):
    patch.write_bytes(content)

    with pytest.raises(CommandError, match=cause):
        call_command(command)

    assert patch.read_bytes() == content


def test_uninstalling_what_is_not_there_creates_nothing(patch, capsys):
    call_command("uninstall_dsh")

    assert "no plugin row" in capsys.readouterr().out
    assert not patch.exists()


def test_the_javascript_original_is_pointed_out_unless_disabled(patch, capsys):
    for name, own_patch in ("web", "[]"), ("sdk", "- {id: memory, disabled: true}"):
        (profile := patch.parent / "profiles" / name).mkdir(parents=True)
        (profile / "package.json").write_text(json.dumps({"dsh": {"profile": {"bundles": ["solopup-memory"]}}}))
        (profile / "cordis.patch.yml").write_text(own_patch)

    call_command("install_dsh")

    [warning] = capsys.readouterr().err.splitlines()
    assert warning.endswith("dsh plugin --profile web remove solopup-memory")


def test_a_remote_service_needs_a_plain_url_and_a_token_file(patch, tmp_path):
    (token := tmp_path / "token").write_text("solopup_secret\n")
    for arguments in (
        ["--url", "https://memory.example.com"],
        ["--url", "memory.example.com", "--token-file", token],
        ["--url", "https://me:secret@memory.example.com", "--token-file", token],
        ["--url", "https://memory.example.com", "--token-file", tmp_path / "missing"],
    ):
        with pytest.raises(CommandError):
            call_command("install_dsh", *arguments)
    assert not patch.exists()

    call_command("install_dsh", "--url", "https://memory.example.com", "--token-file", token)

    assert our_config(patch) == {"url": "https://memory.example.com", "tokenFile": str(token)}


def test_the_plugin_has_the_packages_version():
    assert json.loads((PLUGIN_FOLDER / "package.json").read_text())["version"] == version("solopup-memory")
