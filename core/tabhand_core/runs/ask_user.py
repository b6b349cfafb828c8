from pydantic import Field

from tabhand_core.failure import Failure
from tabhand_core.protocol.approvals import Question
from tabhand_core.sessions.naming import shorten
from tabhand_core.tools.tool import Arguments, Call, Result, Tool


class AskUserArguments(Arguments):
    question: str = Field(min_length=1, max_length=4_000)
    options: list[str] = Field(default=[], max_length=20)


async def _ask(arguments: AskUserArguments, call: Call) -> Result:
    answer = await call.ask(Question(text=arguments.question, options=arguments.options))
    if answer is None:
        raise Failure("no_user", "Nobody is there to answer. Do what you can, and end by saying what you need.")
    summary = f"Asked: {shorten(arguments.question, 120)}"
    if not answer.strip():
        return Result(["The user gave no answer here."], summary)
    # An option was written by the model, so choosing it does not make it the user's own text.
    if answer not in arguments.options:
        call.job.user_words.append(answer)
    return Result([f"The user answered: {answer}"], summary, detail={"question": arguments.question, "answer": answer})


ASK_USER = Tool(
    "ask_user",
    "Ask the user and wait for the answer. Also to hand over a login or CAPTCHA.",
    AskUserArguments,
    _ask,
    audience="runs",
)
