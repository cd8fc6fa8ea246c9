//! Stateless exports that read a model's text outside an argument parser, and the fixed messages for the model.

use wasm_bindgen::prelude::*;

use super::{Call, with_buffers};
use crate::diagnostics::ModelMessageCode;
use crate::json::{BracketState, ExpectedRoot, Limits, locate_json};

/// Writes the object in the input as valid JSON, or nothing if there is none.
#[wasm_bindgen(js_name = repairObjectText)]
pub fn repair_object_text(length: usize) {
    with_buffers(length, |Call { text, arena, output, .. }| {
        if let Ok(located) = locate_json(text, arena, ExpectedRoot::Any, Limits::ARGUMENTS)
            && located.value.is_object()
        {
            located.value.write(output);
        }
    });
}

/// Writes the input JSON with its keys sorted.
#[wasm_bindgen(js_name = sortKeys)]
pub fn sort_keys(length: usize) {
    with_buffers(length, |call| call.parse_input().write_sorted(call.output));
}

/// Returns the `BracketState` that follows `state` after the input.
#[wasm_bindgen(js_name = scanBrackets)]
pub fn scan_brackets(length: usize, state: u32) -> u32 {
    with_buffers(length, |call| BracketState(state).scan(call.text).0)
}

#[wasm_bindgen(js_name = getBracketStatus)]
pub fn get_bracket_status(state: u32) -> u8 {
    BracketState(state).get_status() as u8
}

/// `index` is an index into `MODEL_MESSAGE_CODES`.
#[wasm_bindgen(js_name = getModelMessage)]
pub fn get_model_message(index: usize) -> String {
    ModelMessageCode::ALL[index].get_text().to_owned()
}
