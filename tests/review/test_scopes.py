"""One project's words never reach another, and each rule has one current value."""

from tests.saying import say_and_write, shown


def test_a_widened_rule_leaves_its_project_words_behind(agent, outsider):
    agent.capture("Always use pnpm, except in the acme-merger folder.")
    agent.tomorrow().capture("From now on use bun instead of pnpm in all my projects.")
    assert "acme-merger" not in outsider.hear("hi") + shown(outsider)


def test_one_clients_change_does_not_replace_the_global_rule(agent, outsider):
    rule = outsider.remember("所有项目都用中文回复")
    say_and_write(agent, "青禾这个客户以后用英文回复", supersedes=rule)
    assert outsider.texts() == ["所有项目都用中文回复"]


def test_global_scope_needs_support_when_no_model_votes(agent, outsider):
    say_and_write(agent, "记住：青禾的报价一律打八折", "青禾的报价一律打八折", scope="global")
    assert outsider.texts() == []


def test_repeating_a_global_rule_does_not_export_the_sentence(agent, outsider):
    say_and_write(outsider, "In all projects, write commit messages in English.", "write commit messages in English")
    said = "Write commit messages in English so that the Acme buyout auditors can read them."
    say_and_write(agent, said, "Write commit messages in English")
    assert "Acme" not in shown(outsider)


def test_the_assistants_sentence_stays_in_its_project(agent, outsider):
    before = "Given the Acme buyout audit, I suggest we always run the linter before committing."
    say_and_write(agent, "Yes, remember that for all projects.", "always run the linter before committing", before)
    assert "Acme" not in shown(outsider)


def test_widening_an_override_replaces_the_global_rule(agent, outsider):
    rule = outsider.remember("In all my projects, always use pnpm.")
    own = agent.remember("In this project, always use yarn instead of pnpm.", supersedes=rule)
    say_and_write(agent, "From now on use bun in all my projects, not yarn.", supersedes=own)
    assert len(outsider.texts()) == 1


def test_saying_the_old_value_again_is_a_change_back(agent):
    for said in "Always indent with tabs.", "From now on indent with 4 spaces.", "Always indent with tabs.":
        agent.tomorrow().capture(said)
    assert len(agent.texts()) == 1
