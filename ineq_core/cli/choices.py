"""The epsilon chooser, for a terminal."""

from rich.console import Console
from rich.prompt import Prompt
from rich.text import Text

from ineq_core.errors import InputError
from ineq_core.stats.chooser import ANSWERS, QUESTIONS, Choice, Question, next_step

BAR_WIDTH = 45


def ask(console: Console) -> Choice:
    console.print(
        "Two users share some activity, such as sessions. A has more in total, and B is more even."
        "\nWhich would you rather ship? There is no right answer."
    )
    answers: list[str] = []
    while isinstance(step := next_step(answers), Question):
        _draw(console, step)
        try:
            answer = Prompt.ask(
                "Better", choices=list(ANSWERS), case_sensitive=False, console=console
            )
        except EOFError:
            console.print()
            raise InputError(
                f"The input ended at choice {step.number}. Answer each with a, b or same, "
                "or give --total and --share twice."
            ) from None
        answers.append(answer)
    console.print()
    return step


def _draw(console: Console, question: Question) -> None:
    block = "#" if console.options.ascii_only else "█"
    console.print(f"\nChoice {question.number} of {QUESTIONS}", style="bold")
    for name, option in (("A", question.a), ("B", question.b)):
        console.print(f"\n  {name}: {option.total:,.0f} in total")
        for amount in option:
            bar = block * round(BAR_WIDTH * amount / question.a.richer)
            console.print(Text.assemble(f"  {amount:>8,.0f} ", (bar, "cyan")))
    console.print()
