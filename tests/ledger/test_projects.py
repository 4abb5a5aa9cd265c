import shutil
import subprocess

import pytest

from ledger.folders import describe_elsewhere, identify, normalise_remote
from ledger.projects import ensure_project

pytestmark = pytest.mark.usefixtures("store")


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def make_repository(folder, remote=None):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "first")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def project_of(folder):
    return ensure_project(identify(str(folder)))


def test_subfolders_worktrees_and_links_share_a_project(tmp_path):
    main = make_repository(tmp_path / "shop")
    (main / "src").mkdir()
    git(main, "worktree", "add", tmp_path / "feature")
    (tmp_path / "link").symlink_to(main)
    assert len({project_of(tmp_path / name) for name in ("feature", "shop", "shop/src", "link")}) == 1


def test_a_moved_repository_keeps_its_project_and_a_new_one_in_its_place_does_not(tmp_path):
    project = project_of(make_repository(tmp_path / "old"))
    (tmp_path / "old").rename(tmp_path / "new")
    newcomer = make_repository(tmp_path / "old")
    assert project_of(tmp_path / "new") == project != project_of(newcomer)


def test_a_moved_repository_is_recognised_even_if_its_old_place_is_used_first(tmp_path):
    project = project_of(make_repository(tmp_path / "old"))
    (tmp_path / "old").rename(tmp_path / "new")
    assert project_of(make_repository(tmp_path / "old")) != project == project_of(tmp_path / "new")


def test_a_repository_moved_to_another_disk_keeps_its_project(tmp_path):
    project = project_of(make_repository(tmp_path / "old", "git@example.com:acme/shop.git"))
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    shutil.rmtree(tmp_path / "old")
    assert project_of(tmp_path / "new") == project


def test_repositories_made_from_one_template_stay_apart(tmp_path):
    template = make_repository(tmp_path / "template", "https://example.com/acme/template")
    git(tmp_path, "clone", template, tmp_path / "a/app")
    git(tmp_path, "clone", template, tmp_path / "b/app")
    shutil.copytree(template, tmp_path / "c/app")
    assert len({project_of(tmp_path / name) for name in ("template", "a/app", "b/app", "c/app")}) == 4


def test_a_marker_makes_a_root_inside_a_repository(tmp_path):
    main = make_repository(tmp_path / "mono")
    (main / "billing/src").mkdir(parents=True)
    (main / "billing/.dsh-root").touch()
    assert project_of(main / "billing/src") == project_of(main / "billing") != project_of(main)


def test_starting_git_in_a_folder_keeps_its_project(tmp_path):
    project = project_of(tmp_path)
    git(tmp_path, "init")
    assert project_of(tmp_path) == project


def test_a_dotfiles_repository_does_not_join_the_folders_under_home(tmp_path, monkeypatch):
    home = make_repository(tmp_path / "home")
    monkeypatch.setenv("HOME", str(home))
    assert project_of(home / "client-a") != project_of(home / "client-b")


def test_case_matters_on_linux_and_not_on_windows(tmp_path):
    assert project_of(r"E:\Work\Ledger") == project_of("e:/work/ledger/")
    assert project_of(r"D:\客户\青禾") != project_of(r"D:\客户\远帆")
    assert project_of(tmp_path / "Ledger") != project_of(tmp_path / "ledger")


def test_one_repository_on_two_machines_is_one_project():
    def seen(device, path, remote):
        return ensure_project(describe_elsewhere(path, device=device, remote=remote))

    shop = seen("desk", "/src/shop", "git@example.com:acme/shop.git")
    assert seen("laptop", "/code/shop", "https://ann:s3cret@example.com/acme/shop") == shop
    assert seen("laptop", "/src/shop", "") != shop


@pytest.mark.parametrize("url", ["/srv/git/shop.git", "../shop", r"C:\git\shop", "file:///srv/shop", ""])
def test_a_path_on_disk_is_no_git_identity(url):
    assert normalise_remote(url) == ""
