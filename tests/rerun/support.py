"""Recorded questions, and the commands that send and compare them."""

from tests.support import cassette, completion, interaction, prompt, reccli, save

KEY = "sk-t1de/Xw82Lq0pZ7"
WITH_KEY = ("--key-env", "TIDE_KEY")


def asked(question, **parameters):
    return interaction(completion(f"About {question}"), prompt(question, **parameters))


def save_questions(count, **parameters):
    for number in range(count):
        save(f"old/{number:02}.yaml", cassette(asked(f"tide {number}", **parameters)))


def rerun(server, *options, path="old", output="new", env=None):
    return reccli("rerun", path, "--url", server.url, "-o", output, *options, env={"TIDE_KEY": KEY} | (env or {}))


def summarised(*sides):
    (row,) = reccli("diff", "--summary", "--json", *(sides or ("old", "new"))).rows
    return row
