//! Exports that use an argument parser.

use wasm_bindgen::prelude::*;

use super::cache::with_parser;
use super::result::{list_repairs, write_accepted};
use super::{Call, CallStatus, with_buffers};
use crate::diagnostics::{
    Failure, Issue, IssueCode, IssueList, LibraryIssue, Reason, merge_library_issues, messages,
};
use crate::finish_reason::Finish;
use crate::json::{Limits, ParseErrorKind, Path, Value, parse_strict_json};
use crate::string_enum::string_enum;
use crate::tool::{ArgumentParser, Input, Stage};

/// Below this length, fetching a string from the output buffer is faster than `JSON.parse` of the text.
const MIN_REPARSED_BYTES: usize = 1024;

string_enum! {
    /// What JavaScript found when it encoded the input as UTF-8.
    pub enum InputEncoding {
        Ascii = "Ascii",
        Unicode = "Unicode",
        /// Lone surrogates were replaced with U+FFFD.
        Lossy = "Lossy",
    }
}

#[inline]
pub(super) fn call_with_parser(
    handle: u32,
    length: usize,
    operation: impl for<'a> FnOnce(&'a ArgumentParser, Call<'a>) -> CallStatus,
) -> u8 {
    with_parser(handle, |parser| {
        parser.map_or(CallStatus::Evicted, |parser| with_buffers(length, |call| operation(parser, call)))
    }) as u8
}

/// Returns the numeric code of a finish reason, in ascending order of severity. 0 means unknown.
#[wasm_bindgen(js_name = classifyFinishReason)]
pub fn classify_finish_reason(reason: &str) -> u8 {
    Finish::from_reason(reason) as u8
}

/// Runs `stage` on the input text. `finish` is a code from `classifyFinishReason`. If `needs_json` is set, the
/// value is not written to the tape, which has no number literals.
#[wasm_bindgen(js_name = parseArguments)]
pub fn parse_arguments(
    handle: u32,
    length: usize,
    #[wasm_bindgen(unchecked_param_type = "InputEncoding")] encoding: usize,
    #[wasm_bindgen(unchecked_param_type = "Stage")] stage: usize,
    finish: usize,
    is_rounded: bool,
    needs_json: bool,
) -> u8 {
    let (encoding, stage, finish) = (InputEncoding::ALL[encoding], Stage::ALL[stage], Finish::ALL[finish]);
    let (is_ascii, is_lossy) = (encoding == InputEncoding::Ascii, encoding == InputEncoding::Lossy);
    call_with_parser(handle, length, |parser, Call { text, arena, output, tape, .. }| {
        // A string with escapes is copied out as UTF-8, and decoding that is slow unless it is ASCII.
        let is_reparsing_faster = || {
            !is_ascii && text.len() >= MIN_REPARSED_BYTES && memchr::memchr(b'\\', text.as_bytes()).is_some()
        };
        match parser.parse_arguments(Input { text, stage, finish, is_rounded, is_lossy }, arena) {
            Ok(_) if stage == Stage::ValidateOnly => CallStatus::InputUnchanged,
            Ok(state) if !state.is_changed && (needs_json || is_reparsing_faster()) => {
                CallStatus::InputUnchanged
            }
            Ok(state) if needs_json => {
                // Growing the buffer incrementally would leave as much memory again in fragments.
                output.reserve(text.len() + text.len() / 4);
                write_accepted(&state, output);
                CallStatus::JsonOutput
            }
            Ok(state) => {
                tape.write_values(&[true.into(), state.value, list_repairs(&state)], text, is_ascii, output);
                CallStatus::TapeOutput
            }
            Err(failure) => {
                let rejection = parser.format_failure(failure).to_value(arena);
                // JavaScript's copy of a lossy text differs from this one.
                let shared_text = if is_lossy { "" } else { text };
                tape.write_values(&[false.into(), rejection], shared_text, is_ascii, output);
                CallStatus::TapeOutput
            }
        }
    })
}

/// Formats issues that JavaScript detected. The input is `[[{ path, code, message }], value]`.
#[wasm_bindgen(js_name = formatIssues)]
pub fn format_issues(handle: u32, length: usize) -> u8 {
    call_with_parser(handle, length, |parser, call| {
        let [inputs, value] = *call.parse_input().items() else { return CallStatus::JsonOutput };
        let (mut reason, mut issues) = (Reason::Invalid, IssueList::default());
        for input in inputs.items() {
            let get_text = |key| input.get_or_null(key).as_str().unwrap_or_default();
            let path = Path::from_value(input.get_or_null("path"), call.arena);
            let code = IssueCode::from_code(get_text("code")).unwrap_or(IssueCode::Internal);
            let issue;
            (reason, issue) = match code {
                IssueCode::NotJson => (Reason::Invalid, Issue::with_message(path, code, messages::NOT_JSON)),
                IssueCode::Discarded => {
                    (Reason::Invalid, Issue::with_message(path, code, messages::DISCARDED))
                }
                IssueCode::TooDeep => (Reason::Limit, Issue::from_limit(ParseErrorKind::TooDeep)),
                IssueCode::TooManyValues => (Reason::Limit, Issue::from_limit(ParseErrorKind::TooManyValues)),
                IssueCode::Internal => (Reason::Limit, Issue::with_message(path, code, get_text("message"))),
                IssueCode::UnusableSchema => {
                    (Reason::UnknownTool, Issue::with_message(path, code, get_text("message")))
                }
                _ => (Reason::Invalid, Issue::with_message(path, code, get_text("message"))),
            };
            issues.push(issue);
        }
        let mut rejection = parser.format_failure(Failure { reason, value, ..Failure::from_issues(issues) });
        // A schema error is for the programmer, so it is not sent to the model.
        if reason == Reason::UnknownTool {
            rejection.feedback = messages::UNUSABLE_SCHEMA.to_owned();
        }
        rejection.to_value(call.arena).write(call.output);
        CallStatus::JsonOutput
    })
}

/// Formats a schema library's issues, with the details that running the stage on the value adds. The input is
/// `[[{ path, code, message, isCustom }], value, stage]`.
#[wasm_bindgen(js_name = explainIssues)]
pub fn explain_issues(handle: u32, length: usize) -> u8 {
    call_with_parser(handle, length, |parser, call| {
        let [inputs, value, stage] = *call.parse_input().items() else { return CallStatus::JsonOutput };
        let arena = call.arena;
        let stage = Stage::ALL[stage.as_f64().unwrap_or_default() as usize];
        let input = Input { stage, ..Input::new(arena.alloc_str(&value.to_json()), Finish::Unknown) };
        let schema_issues = parser.parse_arguments(input, arena).err().map(|failure| failure.issues);
        let library_issues = inputs.items().iter().map(|input| {
            let get_text = |key| input.get_or_null(key).as_str().unwrap_or_default();
            let code = IssueCode::from_code(get_text("code")).unwrap_or(IssueCode::Internal);
            let path = Path::from_value(input.get_or_null("path"), arena);
            let issue = Issue::with_message(path, code, get_text("message"));
            LibraryIssue { issue, is_custom: input.get_or_null("isCustom").is_true() }
        });
        let issues = merge_library_issues(library_issues, &schema_issues.unwrap_or_default(), arena);
        parser
            .format_failure(Failure { value, ..Failure::from_issues(issues) })
            .to_value(call.arena)
            .write(call.output);
        CallStatus::JsonOutput
    })
}

/// Encodes a value for the wire schema.
#[wasm_bindgen(js_name = encodeArguments)]
pub fn encode_arguments(handle: u32, length: usize) -> u8 {
    call_with_parser(handle, length, |parser, Call { text, arena, output, .. }| {
        match parse_strict_json(text, arena, Limits::ARGUMENTS) {
            Ok(value) => Value::write(&parser.encode(value, arena), output),
            Err(_) => output.push_str(text),
        }
        CallStatus::JsonOutput
    })
}
