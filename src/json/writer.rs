//! JSON serialization.

use std::fmt::{self, Write};

use super::strings::find_special_byte;
use super::value::sort_indexes_by_key;
use super::{Path, PathSegment, Value};

pub fn write_string(output: &mut String, text: &str) {
    output.push('"');
    let mut offset = 0;
    loop {
        let stop = find_special_byte(text.as_bytes(), offset, [b'"'; 2]);
        output.push_str(&text[offset..stop]);
        match text.as_bytes().get(stop) {
            None => break,
            Some(b'"') => output.push_str("\\\""),
            Some(b'\\') => output.push_str("\\\\"),
            Some(b'\n') => output.push_str("\\n"),
            Some(b'\r') => output.push_str("\\r"),
            Some(b'\t') => output.push_str("\\t"),
            Some(control) => _ = write!(output, "\\u{control:04x}"),
        }
        offset = stop + 1;
    }
    output.push('"');
}

pub fn write_usize(output: &mut String, count: usize) {
    output.push_str(itoa::Buffer::new().format(count));
}

/// Writes comma-separated `items` between `brackets`.
fn write_list<T>(
    output: &mut String,
    brackets: [char; 2],
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    output.push(brackets[0]);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            output.push(',');
        }
        write(output, item);
    }
    output.push(brackets[1]);
}

impl Value<'_> {
    /// Appends compact JSON.
    pub fn write(&self, output: &mut String) {
        self.write_to_depth(output, usize::MAX);
    }

    /// Appends compact JSON, replacing containers nested deeper than `depth` with null.
    pub fn write_to_depth(&self, output: &mut String, depth: usize) {
        match self {
            Self::Bool(flag) => output.push_str(if *flag { "true" } else { "false" }),
            Self::Number(number) => output.push_str(number.literal()),
            Self::String(text) => write_string(output, text),
            Self::Array(items) if depth > 0 => {
                write_list(output, ['[', ']'], *items, |output, item| item.write_to_depth(output, depth - 1));
            }
            Self::Object(members) if depth > 0 => {
                write_list(output, ['{', '}'], *members, |output, (key, value)| {
                    write_string(output, key);
                    output.push(':');
                    value.write_to_depth(output, depth - 1);
                })
            }
            _ => output.push_str("null"),
        }
    }

    /// Appends JSON with sorted keys, so that the output is independent of member order.
    pub fn write_sorted(&self, output: &mut String) {
        match self {
            Self::Array(items) => {
                write_list(output, ['[', ']'], *items, |output, item| item.write_sorted(output))
            }
            Self::Object(members) => {
                write_list(output, ['{', '}'], sort_indexes_by_key(members), |output, index| {
                    write_string(output, members[index].0);
                    output.push(':');
                    members[index].1.write_sorted(output);
                })
            }
            _ => self.write(output),
        }
    }

    pub fn to_json(self) -> String {
        let mut output = String::new();
        self.write(&mut output);
        output
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.to_json())
    }
}

impl Path<'_> {
    /// Appends the path as a JSON array of keys and indexes.
    pub fn write(self, output: &mut String) {
        fn write_segments(path: Path, output: &mut String) {
            let Some((parent, segment)) = path.split_last() else { return };
            if parent.split_last().is_some() {
                write_segments(parent, output);
                output.push(',');
            }
            match segment {
                PathSegment::Key(key) => write_string(output, key),
                PathSegment::Index(index) => write_usize(output, index),
            }
        }
        output.push('[');
        write_segments(self, output);
        output.push(']');
    }
}
