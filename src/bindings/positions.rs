//! Exports that return ranges of the input text, in UTF-16 code units.
//!
//! The input of each is a line of JSON with the query, followed by the text.

use std::ops::Range;

use bumpalo::Bump;
use wasm_bindgen::prelude::*;

use super::parse::call_with_parser;
use super::result::write_accepted;
use super::{Call, CallStatus, with_buffers};
use crate::diagnostics::{Failure, IssueCode, Reason, messages};
use crate::json::{
    ExpectedRoot, Limits, OffsetMap, Path, RepairCode, SourceMap, SourceValue, Value, locate_json, object,
    parse_trusted_json,
};
use crate::normalize::ParseState;
use crate::tool::{ArgumentParser, Options, RangeFinder};

/// Writes a range for each subject. The query is `{ ok, subjects: [{ path, code }], path? }`: the subjects are
/// repairs if `ok` is true and otherwise issues, and `path` is present if the text is a document.
/// It leads to the arguments, or is null if the subjects are the document's own.
#[wasm_bindgen(js_name = locateSubjects)]
pub fn locate_subjects(handle: u32, length: usize) -> u8 {
    call_with_parser(handle, length, |parser, Call { text, arena, output, .. }| {
        let (query, text) = split_query(text, arena);
        let finder = match query.get("path") {
            None => parser.create_range_finder(text, arena),
            Some(path) => {
                let document = SourceMap::new(text, ExpectedRoot::Any, Limits::DOCUMENT, arena);
                match find_value(document, path, arena).filter(|_| !path.is_null()) {
                    Some((arguments, _)) => parser.create_nested_range_finder(arguments, arena),
                    None => RangeFinder::new(document),
                }
            }
        };
        let offset_map = OffsetMap::for_utf16(text, arena);
        let ranges = query.get_or_null("subjects").items().iter().map(|subject| {
            let path = Path::from_value(subject.get_or_null("path"), arena);
            let code = subject.get_or_null("code").as_str().unwrap_or_default();
            let range = match RepairCode::from_code(code) {
                Some(code) if query.get_or_null("ok").is_true() => finder.find_repair(path, code),
                _ => finder.find_issue(path, IssueCode::from_code(code).unwrap_or(IssueCode::Internal)),
            };
            create_range(offset_map.map_range(range), arena)
        });
        Value::array(arena, ranges).write(output);
        CallStatus::JsonOutput
    })
}

/// Writes `{ range, keyRange?, isExact }` for each path in the query, which is an array.
#[wasm_bindgen(js_name = locatePaths)]
pub fn locate_paths(length: usize) {
    with_buffers(length, |Call { text, arena, output, .. }| {
        let (paths, text) = split_query(text, arena);
        let document = SourceMap::new(text, ExpectedRoot::Any, Limits::DOCUMENT, arena);
        let offset_map = OffsetMap::for_utf16(text, arena);
        let locations = paths.items().iter().filter_map(|path| {
            let (value, remaining_count) = find_value(document, *path, arena)?;
            let map_range = |range| create_range(offset_map.map_range(range), arena);
            let mut members =
                vec![("range", map_range(value.get_range())), ("isExact", (remaining_count == 0).into())];
            members.extend(value.get_key_range().map(|range| ("keyRange", map_range(range))));
            Some(Value::object(arena, &members))
        });
        Value::array(arena, locations).write(output);
    })
}

/// Writes the result of parsing the input, which has no query line, with every number's original digits.
#[wasm_bindgen(js_name = parseDocument)]
pub fn parse_document(length: usize) {
    with_buffers(length, |Call { text, arena, output, .. }| {
        match locate_json(text, arena, ExpectedRoot::Any, Limits::DOCUMENT) {
            Ok(located) => write_accepted(&ParseState::new(located, arena), output),
            Err(error) => {
                let mut failure = Failure::from_parse_error(error, Path::ROOT, arena);
                if failure.reason == Reason::Limit {
                    failure =
                        Failure::at_root(Reason::Limit, failure.issues[0].code, messages::DOCUMENT_TOO_LARGE);
                }
                ArgumentParser::new(None, None, Options::default())
                    .format_failure(failure)
                    .to_value(arena)
                    .write(output);
            }
        }
    })
}

fn split_query<'a>(input: &'a str, arena: &'a Bump) -> (Value<'a>, &'a str) {
    let (query, text) = input.split_once('\n').unwrap_or_default();
    (parse_trusted_json(query, arena).map_or(Value::Null, |(value, _)| value), text)
}

/// Returns the value at `path` or its nearest ancestor, and the count of segments that were not found.
fn find_value<'a>(
    document: &SourceMap<'a>,
    path: Value<'a>,
    arena: &'a Bump,
) -> Option<(SourceValue<'a>, usize)> {
    let segments = Path::from_value(path, arena).to_segments();
    Some(document.root.clone().ok()?.follow_path(&segments, SourceValue::get_child))
}

fn create_range(range: Range<usize>, arena: &Bump) -> Value<'_> {
    object!(arena, "start" => Value::from_usize(arena, range.start), "end" => Value::from_usize(arena, range.end))
}
