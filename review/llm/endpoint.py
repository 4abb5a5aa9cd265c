"""Runs model calls on the OpenAI-compatible endpoint that the owner configured."""

from django.conf import settings

from review.llm.answering import Answer
from review.llm.calls import LEASE, MOST_OUTPUT_TOKENS, instructions
from review.models import ModelCall


def ask_endpoint(call: ModelCall) -> Answer:
    import openai  # slow to import, and most installations never need it

    client = openai.OpenAI(
        base_url=settings.SOLOPUP_LLM_URL,
        # Given outright, or the library would send the user's OPENAI_* credentials to this address.
        api_key=settings.SOLOPUP_LLM_KEY or "none",
        organization="",
        project="",
        timeout=LEASE.total_seconds() - 10,
        max_retries=0,
    )
    try:
        with client:
            reply = client.chat.completions.create(
                model=call.model,
                messages=[
                    {"role": "system", "content": instructions(call.purpose)},
                    {"role": "user", "content": call.prompt},
                ],
                # Reasoning counts against the budget, so each further try gets more.
                max_tokens=min(MOST_OUTPUT_TOKENS * call.attempt, 8192),
            )
        choice, usage = reply.choices[0], reply.usage
        return Answer(
            text=choice.message.content or "",
            truncated=choice.finish_reason == "length",
            input_tokens=usage.prompt_tokens if usage else 0,
            output_tokens=usage.completion_tokens if usage else 0,
        )
    except openai.APIStatusError as error:
        return Answer(error=f"The endpoint answered with status {error.status_code}.")  # its body may echo the key
    except openai.APIError as error:
        return Answer(error=error.message)
    except (AttributeError, IndexError, TypeError, ValueError):
        return Answer(error="The endpoint's reply was not a chat completion.")
