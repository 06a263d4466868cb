"""Asks for one number in a fixed form, and marks only that."""

import re

from evaluation.tasks import Task

FILE = "data.csv"


def prompt(task: Task) -> str:
    return (
        f"The data are in {FILE}. {task.question}\n\n"
        'End your final answer with a line that has "ANSWER:" and then one number, to at least 4 significant digits.'
    )


def stated_number(answer: str) -> float | None:
    """None unless every ANSWER line holds one number, and the same one: a list of guesses earns nothing."""
    plain = re.sub(r"[*`$]", "", answer).replace("−", "-")
    numbers = set()
    for line in re.findall(r"ANSWER:(.*)", plain):
        found = re.fullmatch(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\D*", line)
        if not found:
            return None
        numbers.add(float(found[1]))
    return numbers.pop() if len(numbers) == 1 else None


def is_right(task: Task, number: float) -> bool:
    return abs(number - task.answer) <= task.tolerance * abs(task.answer)
