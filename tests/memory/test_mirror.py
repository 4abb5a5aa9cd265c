import time

import pytest

from ledger.projects import rename_project
from memory.curating import mark_private, move_memory
from memory.forgetting import forget_memory
from memory.mirror import find_mirror, refresh_mirror
from tests.factories import ProjectFactory, make_memory
from tests.residue import clear_copies, search_files
from tests.service import Service


@pytest.fixture
def project(store):
    clear_copies()
    return ProjectFactory(name="青禾 Shop")


def holding(words):
    refresh_mirror()
    return [path.replace("\\", "/") for path in search_files(find_mirror(), words)]


def test_each_scope_has_an_index_and_topic_files(project):
    make_memory(
        "提交信息用英文", project, detail="标题不超过五十字", exceptions=[{"dimension": "case", "value": "文档"}]
    )
    make_memory("The sky is up", None, kind="claim")
    folder = f"projects/青禾-shop-{project.uid}"
    assert holding("提交信息用英文 (except 文档)") == [f"{folder}/MEMORY.md", f"{folder}/preferences.md"]
    assert holding("标题不超过五十字") == [f"{folder}/preferences.md"]
    assert holding("The sky is up") == ["global/MEMORY.md", "global/claims.md"]
    assert len(holding("not a backup")) == 4


@pytest.mark.parametrize(
    "hide", [lambda memory: mark_private(memory, private=True), lambda memory: forget_memory(memory, actor="owner")]
)
def test_private_and_forgotten_text_is_left_out(project, hide):
    memory = make_memory("Use tabs", project)
    assert holding("Use tabs")
    hide(memory)
    assert holding("Use tabs") == holding(project.uid) == []


def test_it_follows_a_move_and_a_new_name_and_leaves_other_scopes_alone(project):
    memory, other = make_memory("Use tabs", project), ProjectFactory()
    make_memory("Use spaces", other)
    untouched = find_mirror() / holding("Use spaces")[0]
    written = untouched.stat().st_mtime_ns
    rename_project(project=project, name="Store")
    assert holding("Use tabs")[0] == f"projects/store-{project.uid}/MEMORY.md"
    move_memory(memory, project=None)
    assert holding("Use tabs") == ["global/MEMORY.md", "global/preferences.md"]
    assert untouched.stat().st_mtime_ns == written


@pytest.mark.parametrize("name", ["../../up", "CON", "a:b*?\\", "...", "名" * 200, "<b>x</b>\n# y"])
def test_a_name_stays_a_name(project, name):
    rename_project(project=project, name=name)
    make_memory("Embed ![a](http://example.com/a.png) <script>\n# no heading", project)
    path = find_mirror() / holding("no heading")[0]
    assert path.parent.parent == find_mirror() / "projects" and not set(path.parent.name) & set('<>:"\\|?*.')
    text = path.read_text(encoding="utf-8")
    assert "![" not in text and text.count("<") == 1 and "\n# " not in text


def test_an_edited_file_is_set_aside(project):
    make_memory("Use tabs", project)
    path = find_mirror() / holding("Use tabs")[0]
    path.write_bytes(path.read_bytes().replace(b"Use tabs", b"Use my own words"))
    make_memory("Squash commits", project)
    [aside] = holding("Use my own words")
    assert aside.startswith("set-aside/") and b"Squash commits" in path.read_bytes()


def test_the_service_and_the_commands_keep_it_current(tmp_path):
    service = Service(tmp_path / "home")
    (tmp_path / "rules.md").write_text("- Always squash before merging\n")
    service.run("import", "markdown", tmp_path / "rules.md", "--global", "--apply")
    assert search_files(service.home / "mirror", "Always squash")
    with service:
        service.agent(tmp_path / "shop").remember("Always deploy on Tuesdays")
        for _ in range(300):
            if list(service.home.glob("mirror/projects/*/preferences.md")):
                break
            time.sleep(0.1)
        assert list(service.home.glob("mirror/projects/*/preferences.md"))
    assert len(search_files(service.home / "mirror", "on Tuesdays")) == 2
