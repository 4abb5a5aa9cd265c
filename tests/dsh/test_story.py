"""From installing to uninstalling, with the commands that a user runs."""

from tests.dsh.model import seen

RULE = "这个项目用 pnpm，legacy 目录除外"


def test_what_is_said_today_is_there_tomorrow(host, model, own_service):
    own_service.env["DSH_HOME"] = str(host.home)
    own_service.run("install-dsh", "--wait-ms", "10000")
    with own_service, host.sdk() as dsh:
        today = dsh.chat()
        memory = today.remember(f"记住：{RULE}", RULE, meaning={"kind": "decision"})
        assert RULE in seen(model.relayed[0]), "the host's model voted on it"
        assert "call memory_write in the same turn" in str(today.requests[0]["system"])

    with own_service, host.sdk() as dsh:
        tomorrow = dsh.chat()
        assert RULE in seen(tomorrow.say("装一下依赖"))
        [hit] = tomorrow.search("pnpm")
        assert RULE in hit["evidence"][0]["quote"]

        elsewhere = dsh.chat(host.make_project("other"))
        assert "pnpm" not in seen(elsewhere.say("装一下依赖"))
        assert elsewhere.search("pnpm") == []

        change = {"meaning": {"kind": "decision"}, "supersedes": memory, "revisionMode": "replace"}
        assert tomorrow.remember("不用 pnpm 了，换 bun", **change) == memory
        assert [hit["text"] for hit in tomorrow.search("pnpm bun")] == ["不用 pnpm 了，换 bun"]
        assert RULE in [hit["text"] for hit in tomorrow.search("pnpm", view="history")]
        assert dsh.notices == []

    own_service.run("uninstall-dsh")
    with host.sdk() as dsh:
        request = dsh.resume(tomorrow).say("还在吗？")
    assert "装一下依赖" in seen(request), "a conversation with our messages in it still opens"
    assert "memory_write" not in [tool["name"] for tool in request["tools"]]
    with own_service:
        assert own_service.agent(host.project).texts() == ["不用 pnpm 了，换 bun"]
