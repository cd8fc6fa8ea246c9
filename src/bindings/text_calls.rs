//! Exports for calls that a model wrote as text. js/bindings/text-calls.ts declares their output.

use bumpalo::Bump;
use wasm_bindgen::prelude::*;

use super::parse::call_with_parser;
use super::{Call, CallStatus, with_buffers};
use crate::json::{Value, object, parse_trusted_json, write_string};
use crate::text_calls::{self, Arguments, Scanner, TextCall, TextCallError};

/// Splits the input into the tool names, which are a line of JSON, and the model's text.
fn split_input<'a>(call: &Call<'a>) -> (Vec<&'a str>, &'a str) {
    let (names, text) = call.text.split_once('\n').unwrap_or_default();
    let (names, _) = parse_trusted_json(names, call.arena).unwrap_or_default();
    (names.items().iter().filter_map(Value::as_str).collect(), text)
}

fn to_utf16_offset<'a>(text: &str, byte_offset: usize, arena: &'a Bump) -> Value<'a> {
    Value::from_usize(arena, text[..byte_offset].encode_utf16().count())
}

fn describe_call<'a>(call: &TextCall<'a>, arena: &'a Bump) -> Value<'a> {
    let (input, is_markup) = match call.arguments {
        Arguments::Json(json) => (json, false),
        Arguments::Tags { source, .. } => (source, true),
    };
    let repairs = Value::array(arena, call.repairs.iter().map(|code| code.as_str().into()));
    object!(arena, "name" => call.name, "input" => input, "isMarkup" => is_markup, "repairs" => repairs)
}

#[wasm_bindgen(js_name = findTextCalls)]
pub fn find_text_calls(length: usize) {
    with_buffers(length, |call| {
        let ((tool_names, text), arena) = (split_input(&call), call.arena);
        let attempt = text_calls::find_text_calls(text, &tool_names, arena).map(|attempt| {
            let calls = attempt.calls.iter().flatten().map(|call| describe_call(call, arena));
            object!(arena,
                "offset" => to_utf16_offset(text, attempt.offset, arena),
                "lastName" => attempt.last_name,
                "calls" => Value::array(arena, calls),
                "error" => attempt.calls.as_ref().err().map_or(Value::Null, |error| error.as_str().into()),
            )
        });
        attempt.unwrap_or_default().write(call.output);
    });
}

/// `state` is 0, or comes from the output of the previous call for the same stream.
#[wasm_bindgen(js_name = filterTextChunk)]
pub fn filter_text_chunk(length: usize, state: u32) {
    with_buffers(length, |call| {
        let ((tool_names, text), arena) = (split_input(&call), call.arena);
        let result = Scanner::from_bits(state).filter_chunk(text, &tool_names);
        let next_state =
            result.next_scanner.map(|scanner| Value::from_usize(arena, scanner.to_bits() as usize));
        object!(arena,
            "safeLength" => to_utf16_offset(text, result.safe_length, arena),
            "nextState" => next_state.unwrap_or_default(),
        )
        .write(call.output);
    });
}

#[wasm_bindgen(js_name = isSingleObject)]
pub fn is_single_object(length: usize) -> bool {
    with_buffers(length, |call| text_calls::is_single_object(call.text, call.arena))
}

/// The input is the markup of one call. The output is a failure, or a string that contains the arguments as JSON.
#[wasm_bindgen(js_name = convertMarkupToJson)]
pub fn convert_markup_to_json(handle: u32, length: usize) -> u8 {
    call_with_parser(handle, length, |parser, Call { text, arena, output, .. }| {
        match parser.convert_markup_to_json(text, arena) {
            Ok(json) => write_string(output, &json),
            Err(failure) => parser.format_failure(failure).to_value(arena).write(output),
        }
        CallStatus::JsonOutput
    })
}

/// The input is the code of a `TextCallError`.
#[wasm_bindgen(js_name = formatTextCallError)]
pub fn format_text_call_error(handle: u32, length: usize) -> u8 {
    call_with_parser(handle, length, |parser, call| {
        let error = TextCallError::from_code(call.text).unwrap_or(TextCallError::Syntax);
        parser.format_failure(error.to_failure()).to_value(call.arena).write(call.output);
        CallStatus::JsonOutput
    })
}
