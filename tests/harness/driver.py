"""One JVM on Hadoop's stock client, which plays users and their AMs a command at a time."""

import os
from typing import Self

from harness.commands import stock
from harness.waiting import wait_until
from harness.workspace import Workspace


class Driver:
    """A context manager. tests/stock/scenarios/README.md lists the commands."""

    def __init__(self, workspace: Workspace) -> None:
        (its_input, commands), (answers, its_output) = os.pipe(), os.pipe()
        self._commands = os.fdopen(commands, "w", buffering=1)
        self._answers = os.fdopen(answers)
        ends = (its_input, its_output)
        try:
            command = stock("driver.Driver", *(f"/dev/fd/{end}" for end in ends))
            self._process = workspace.spawn(command, name="driver", pass_fds=ends)
        finally:
            for end in ends:
                os.close(end)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._answers.close()
        self._commands.close()

    def attempt(self, command: str) -> str:
        """Returns the answer, which may be "refused: " and the cluster's reason."""
        print(command, file=self._commands)
        answer = self._answers.readline().strip()
        if not answer or answer.startswith("BROKEN"):
            raise AssertionError(f"`{command}`: {answer}\n{self._process.output_tail()}")
        return answer

    def do(self, command: str) -> str:
        """Returns the answer, and fails on a refusal."""
        answer = self.attempt(command)
        if is_refusal(answer):
            raise AssertionError(f"`{command}` was {answer}")
        return answer

    def start(self, name: str, options: str = "") -> str:
        """Submits an application, and returns its id."""
        self.do(f"submit {name} {options}")
        return self.do(f"id {name}")

    def wait_for(self, command: str, answer: str) -> None:
        wait_until(lambda: self.do(command) == answer, f"`{command}` to give `{answer}`", 30)


def is_refusal(answer: str) -> bool:
    return answer.startswith("refused")
