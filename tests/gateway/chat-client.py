"""Requests a refund through the gateway with Python's openai client, and prints the Pydantic-validated result."""

import sys
from typing import Literal

import openai
from pydantic import BaseModel, Field


class Item(BaseModel):
    sku: str = Field(pattern=r"^[A-Z]\d+$")
    quantity: int = Field(ge=1, le=100)


class Refund(BaseModel):
    items: list[Item]
    reason: Literal["defective", "other"]
    amount: float = Field(gt=0.0)
    labels: dict[str, int] = {}
    currency: str = "EUR"


base_url, api_key = sys.argv[1:]
chat = openai.OpenAI(base_url=base_url, api_key=api_key).chat.completions
request = {"model": "m", "messages": [{"role": "user", "content": "Refund it."}]}
tools = [{"type": "function", "function": {"name": "shop.refund", "parameters": Refund.model_json_schema()}}]


def print_validated_call(completion):
    call = completion.choices[0].message.tool_calls[0].function
    refund = Refund.model_validate_json(call.arguments, strict=True)
    print(call.name, refund.model_dump_json(exclude_unset=True))


print_validated_call(chat.create(**request, tools=tools))

stream = openai.lib.streaming.chat.ChatCompletionStreamState()
for chunk in chat.create(**request, tools=tools, stream=True):
    stream.handle_chunk(chunk)
print_validated_call(stream.get_final_completion())

print(repr(chat.parse(**request, response_format=Item).choices[0].message.parsed))

for is_streaming in (False, True):
    try:
        list(chat.create(**request, tools=tools, stream=is_streaming))
    except openai.APIError as error:
        print(type(error).__name__, error.code)
