//! The wasm exports. Text is passed in through a reusable input buffer, and results are returned through an
//! output buffer or a tape. No export calls user code, so calls are never reentrant.

mod cache;
mod convert;
mod host;
mod model_text;
mod parse;
mod positions;
mod result;
mod stream;
mod tape;
mod text_calls;
mod typescript;

use std::cell::RefCell;

use bumpalo::Bump;
use wasm_bindgen::prelude::*;

use crate::json::{Value, parse_trusted_json};
use crate::schema::SchemaError;
use crate::string_enum::string_enum;
use tape::Tape;

/// The maximum size of a buffer that is retained between calls.
const MAX_RETAINED_BYTES: usize = 4 << 20;

string_enum! {
    /// The result of an export that takes a parser handle.
    pub enum CallStatus {
        /// The value equals `JSON.parse(text)`.
        InputUnchanged = "InputUnchanged",
        /// The result is in the output buffer.
        JsonOutput = "JsonOutput",
        /// The handle was evicted, and the parser must be defined again.
        Evicted = "Evicted",
        /// The tape has `true`, the value and the repairs, or `false` and the failure.
        TapeOutput = "TapeOutput",
    }
}

#[derive(Default)]
struct Buffers {
    input: Vec<u8>,
    output: String,
    tape: Tape,
    arena: Bump,
}

thread_local! {
    static BUFFERS: RefCell<Buffers> = RefCell::default();
}

/// The input, arena and output of one call.
struct Call<'a> {
    text: &'a str,
    arena: &'a Bump,
    output: &'a mut String,
    tape: &'a mut Tape,
    /// The capacity of the buffers at the start of the call.
    retained_bytes: usize,
}

impl<'a> Call<'a> {
    /// Parses the input, which JavaScript produced with `JSON.stringify`.
    fn parse_input(&self) -> Value<'a> {
        parse_trusted_json(self.text, self.arena).map_or(Value::Null, |(value, _)| value)
    }
}

/// Runs `operation` on the first `length` bytes of the input buffer.
#[inline]
fn with_buffers<T>(length: usize, operation: impl FnOnce(Call) -> T) -> T {
    BUFFERS.with_borrow_mut(|Buffers { input, output, tape, arena }| {
        // SAFETY: JavaScript has just written `length` bytes with `TextEncoder`, which produces only UTF-8.
        let text = unsafe { str::from_utf8_unchecked(&input[..length]) };
        output.clear();
        output.shrink_to(MAX_RETAINED_BYTES);
        let retained_bytes = input.capacity() + output.capacity() + arena.allocated_bytes();
        let result = operation(Call { text, arena, output, tape, retained_bytes });
        if arena.allocated_bytes() > MAX_RETAINED_BYTES {
            *arena = Bump::new();
        }
        arena.reset();
        result
    })
}

/// Resizes the input buffer, preserving its content, and returns its address.
#[wasm_bindgen(js_name = resizeInput)]
pub fn resize_input(bytes: usize) -> *const u8 {
    BUFFERS.with_borrow_mut(|Buffers { input, .. }| {
        input.reserve_exact(bytes.saturating_sub(input.len()));
        input.resize(bytes, 0);
        input.shrink_to_fit();
        input.as_ptr()
    })
}

#[wasm_bindgen(js_name = getOutput)]
pub fn get_output() -> js_sys::JsString {
    BUFFERS.with_borrow(|buffers| buffers.output.as_str().into())
}

#[wasm_bindgen(js_name = getTapeAddress)]
pub fn get_tape_address() -> *const i32 {
    BUFFERS.with_borrow(|buffers| buffers.tape.get_address())
}

/// Deserializes an options object. An error is thrown as a string, which JavaScript wraps in a `TypeError`.
fn parse_options<T: serde::de::DeserializeOwned>(object: JsValue) -> Result<T, JsValue> {
    serde_wasm_bindgen::from_value(object)
        .map_err(|error| error.to_string().replacen("Error: ", "bad option: ", 1).into())
}

impl From<SchemaError> for JsValue {
    fn from(error: SchemaError) -> Self {
        serde_wasm_bindgen::to_value(&error).unwrap_or_default()
    }
}
