"""Holds the refund conversation through the gateway with an official Python client, and prints each turn as JSON."""

import json
import sys

import anthropic
import openai
from pydantic import BaseModel, Field


class Refund(BaseModel):
    order: str
    amount: float = Field(le=500)


client_name, mode, origin, api_key = sys.argv[1:]
is_streamed = mode == "streamed"
PROMPT = {"role": "user", "content": "Refund A1."}


def print_turn(text, calls, usage):
    for _, arguments in calls:
        Refund.model_validate(arguments, strict=True)
    print(json.dumps({"text": text, "calls": calls, "usage": [usage.input_tokens, usage.output_tokens]}))


def run_responses_conversation():
    responses = openai.OpenAI(base_url=f"{origin}/v1", api_key=api_key, max_retries=0).responses
    tools = [{"type": "function", "name": "shop.refund", "parameters": Refund.model_json_schema()}]
    request = {"model": "m", "tools": tools, "input": [PROMPT]}
    while request["input"]:
        if is_streamed:
            with responses.stream(**request) as stream:
                response = stream.get_final_response()
        else:
            response = responses.create(**request)
        calls = [item for item in response.output if item.type == "function_call"]
        print_turn(response.output_text, [(call.name, json.loads(call.arguments)) for call in calls], response.usage)
        request["previous_response_id"] = response.id
        request["input"] = [{"type": "function_call_output", "call_id": call.call_id, "output": "ok"} for call in calls]


def run_anthropic_conversation():
    messages = anthropic.Anthropic(base_url=origin, api_key=api_key, max_retries=0).messages
    tools = [{"name": "shop.refund", "input_schema": Refund.model_json_schema()}]
    request = {"model": "m", "max_tokens": 1024, "tools": tools, "messages": [PROMPT]}
    while request["messages"][-1]["content"]:
        if is_streamed:
            with messages.stream(**request) as stream:
                message = stream.get_final_message()
        else:
            message = messages.create(**request)
        calls = [block for block in message.content if block.type == "tool_use"]
        text = "".join(block.text for block in message.content if block.type == "text")
        print_turn(text, [(call.name, call.input) for call in calls], message.usage)
        results = [{"type": "tool_result", "tool_use_id": call.id, "content": "ok"} for call in calls]
        request["messages"] += [{"role": "assistant", "content": message.content}, {"role": "user", "content": results}]


run_conversation = {"openai": run_responses_conversation, "anthropic": run_anthropic_conversation}[client_name]
run_conversation()
try:
    run_conversation()
except (openai.APIError, anthropic.APIError) as error:
    print(json.dumps({"error": str(error)}))
