"""Plays the client in scenarios.toml with the Python library. That file describes the options, commands and answers."""

import json
import sys

import forge

CODES = {
    forge.AccessDeniedError: "PERMISSION_DENIED",
    forge.InvalidArgumentError: "INVALID_ARGUMENT",
    forge.LimitExceededError: "RESOURCE_EXHAUSTED",
    forge.UnavailableError: "UNAVAILABLE",
    forge.WrongStateError: "FAILED_PRECONDITION",
}


def obey(session: forge.Session, line: str, request_id: str) -> None:
    verb, _, argument = line.partition(" ")
    if verb == "add":
        session.did(argument, request_id=request_id)
    elif verb == "delete":
        session.delete(request_id=request_id)
    else:
        commits = session.client.watch(None if verb == "watch-all" else session.name, from_revision=int(argument or 0))
        print("watching")
        for commit in commits:
            first = commit.events[0]
            print(f"commit {commit.session.revision} of {len(commit.events)}: {first.statement or first.summary}")


def play(options: forge.Options) -> None:
    print("ready")
    session, unsettled = None, ""
    for line in sys.stdin:
        try:
            session = session or forge.connect(**options)
            obey(session, line.rstrip("\n"), unsettled)
            unsettled = ""
            print("OK")
        except forge.ForgeError as error:
            unsettled = error.request_id
            print(f"{CODES[type(error)]}{', unsettled' if unsettled else ''}: {error}")


if __name__ == "__main__":
    play(json.loads(sys.argv[1]))
