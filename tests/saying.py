import json

ACME = "From now on, always give Acme a 20% discount."
ENGLISH = "From now on, always write commit messages in English."


def shown(agent):
    return json.dumps(agent.listed(), ensure_ascii=False)


def say_and_write(agent, said, summary=None, before="", **arguments):
    agent.hear(said, before=before)
    return agent.write(summary or said, **arguments)
