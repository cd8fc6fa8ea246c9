//! Renders values and paths for messages.

use std::fmt::Write;

use crate::json::{PathSegment, Value, write_usize};
use crate::text::{QUOTE_LIMIT, push_quoted, quote, truncate_text};

/// Appends a scalar as it was written, or a summary of a container.
pub(super) fn push_value(out: &mut String, value: &Value) {
    match value {
        Value::String(text) => push_quoted(out, text, QUOTE_LIMIT),
        Value::Number(number) => out.push_str(&truncate_text(number.literal(), QUOTE_LIMIT)),
        Value::Array([]) | Value::Object([]) | Value::Null | Value::Bool(_) => value.write(out),
        Value::Array([_]) => out.push_str("an array of 1 item"),
        Value::Array(items) => _ = write!(out, "an array of {} items", items.len()),
        Value::Object(_) => out.push_str("an object"),
    }
}

/// Appends a path such as `items[3].name`. A `None` segment represents several indexes, and is written as
/// `[*]`.
pub(super) fn push_path<'a>(out: &mut String, segments: impl Iterator<Item = Option<PathSegment<'a>>>) {
    let is_identifier = |key: &str| {
        (1..=QUOTE_LIMIT).contains(&key.len())
            && key.chars().all(|c| c.is_alphanumeric() || "_$-".contains(c))
    };
    for (depth, segment) in segments.enumerate() {
        match segment {
            None => out.push_str("[*]"),
            Some(PathSegment::Index(index)) => {
                out.push('[');
                write_usize(out, index);
                out.push(']');
            }
            Some(PathSegment::Key(key)) if is_identifier(key) => {
                out.extend([if depth > 0 { "." } else { "" }, key])
            }
            Some(PathSegment::Key(key)) => out.extend(["[", &quote(key), "]"]),
        }
    }
}
