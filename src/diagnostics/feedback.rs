//! Renders a failure as issues for the program and as a short message for the model.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::render::{push_path, push_value};
use super::{Failure, Issue, IssueCode, Reason};
use crate::json::{PathSegment, Value, object, write_usize};
use crate::text::{count_utf16_units, push_escaped, truncate_text, truncate_text_from};

/// The default length of feedback, in UTF-16 units.
pub const FEEDBACK_LIMIT: usize = 600;

const MAX_ISSUES: usize = 100;

/// The limit on the total bytes of keys in issue paths. Without it, one huge key would be copied for every
/// issue below it.
const MAX_PATH_BYTES: usize = 256 << 10;

const PATH_LIMIT: usize = 120;

/// What the model was asked to produce.
#[derive(Clone, Copy, Debug)]
pub enum FeedbackSubject<'a> {
    Call { tool: &'a str },
    Answer,
}

pub struct FeedbackContext<'v, 'a> {
    pub subject: FeedbackSubject<'a>,
    pub max_length: usize,
    /// Maps a path in the user's schema to its location in the wire schema.
    pub map_to_wire: &'v dyn Fn(&[PathSegment<'a>]) -> WireLocation<'a>,
}

pub struct WireLocation<'a> {
    pub segments: Vec<PathSegment<'a>>,
    /// How the wire schema encodes the value, if not as its own type.
    pub encoding_description: Option<&'static str>,
}

pub struct Rejection<'a> {
    pub failure: Failure<'a>,
    pub feedback: String,
}

/// Issues that differ only in their array indexes and received values.
struct IssueGroup<'r, 'a> {
    first: &'r Issue<'a>,
    path_count: usize,
    /// One bit for each path segment, counted from the end, that is set if the issues differ there.
    varying_mask: u128,
}

impl<'r, 'a> IssueGroup<'r, 'a> {
    /// Adds `other` to the group if it is similar, and returns whether it is.
    fn try_add(&mut self, other: &Issue) -> bool {
        let first = self.first;
        if (first.code, first.expected, first.message) != (other.code, other.expected, other.message) {
            return false;
        }
        let (mut other_segments, mut varying_mask) = (other.path.iter_reversed(), 0);
        for (depth, segment) in first.path.iter_reversed().enumerate() {
            match (segment, other_segments.next()) {
                (PathSegment::Key(key), Some(PathSegment::Key(other)))
                    if std::ptr::eq(key, other) || key == other => {}
                (PathSegment::Index(index), Some(PathSegment::Index(other))) => {
                    varying_mask |= u128::from(index != other) << depth.min(127)
                }
                _ => return false,
            }
        }
        let is_similar = other_segments.next().is_none();
        // Two members of an `allOf` can report the same issue at the same path.
        if is_similar && varying_mask != 0 {
            self.path_count += 1;
            self.varying_mask |= varying_mask;
        }
        is_similar
    }

    fn write_line(&self, out: &mut String, context: &FeedbackContext<'_, 'a>, overflow_marker: &str) {
        let Issue { path, suggestion, code, .. } = *self.first;
        let original = path.to_segments();
        let is_varying = |depth: usize| self.varying_mask >> (original.len() - 1 - depth).min(127) & 1 == 1;
        // Conversion adds segments, but keeps the indexes in order.
        let mut indexes = original
            .iter()
            .enumerate()
            .filter(|segment| matches!(segment.1, PathSegment::Index(_)))
            .peekable();
        let WireLocation { segments, encoding_description } = (context.map_to_wire)(&original);
        let wire_segments = segments.into_iter().map(|segment| {
            let original_index = indexes.next_if(|original| *original.1 == segment);
            original_index.is_none_or(|(depth, _)| !is_varying(depth)).then_some(segment)
        });
        out.push_str("\n- ");
        let start = out.len();
        push_path(out, wire_segments);
        truncate_text_from(out, start, PATH_LIMIT);
        let colon = if out.len() > start { ": " } else { "" };
        if self.path_count > 1 {
            out.push_str(" (");
            write_usize(out, self.path_count);
            out.extend([overflow_marker, " places)"]);
        }
        out.push_str(colon);

        let suggestion = suggestion.map(|name| match original.split_last() {
            Some((_, parent)) if code == IssueCode::UnknownKey => get_wire_key(parent, name, context),
            _ => name,
        });
        let expected_with_encoding = self
            .first
            .expected
            .zip(encoding_description)
            .map(|(expected, encoding)| format!("{expected}, written as {encoding}"));
        let expected = expected_with_encoding.as_deref().or(self.first.expected);
        Issue { suggestion, expected, ..*self.first }.write_message(out);
    }
}

/// Returns the wire name of the property `name` of the object at `parent`.
fn get_wire_key<'a>(parent: &[PathSegment<'a>], name: &'a str, context: &FeedbackContext<'_, 'a>) -> &'a str {
    match (context.map_to_wire)(&[parent, &[PathSegment::Key(name)]].concat()).segments.last() {
        Some(PathSegment::Key(wire_key)) => wire_key,
        _ => name,
    }
}

impl<'a> Failure<'a> {
    pub fn into_rejection(self, context: &FeedbackContext<'_, 'a>) -> Rejection<'a> {
        let mut feedback = match self.issues.first() {
            Some(issue) if self.reason == Reason::UnknownTool => issue.message.to_owned(),
            _ => self.format_issue_list(context),
        };
        truncate_text_from(&mut feedback, 0, context.max_length);
        Rejection { feedback, failure: self }
    }

    fn format_issue_list(&self, context: &FeedbackContext<'_, 'a>) -> String {
        let mut groups: Vec<IssueGroup> = Vec::new();
        for issue in self.issues.iter() {
            // Groups after the first few are only counted, and similar issues tend to be adjacent.
            let early_count = groups.len().min(32);
            let (early, late) = groups.split_at_mut(early_count);
            if !early.iter_mut().chain(late.iter_mut().rev().take(32)).any(|group| group.try_add(issue)) {
                groups.push(IssueGroup { first: issue, path_count: 1, varying_mask: 0 });
            }
        }
        let overflow_marker = if self.issues.is_full() { "+" } else { "" };
        let mut out = String::with_capacity(FEEDBACK_LIMIT);
        write_heading(&mut out, self, context.subject, groups.len());
        let mut length = count_utf16_units(&out);
        for (index, group) in groups.iter().enumerate() {
            let format_omitted = |count| {
                if count > 0 { format!("\n- and {count}{overflow_marker} more") } else { String::new() }
            };
            let capacity =
                context.max_length.saturating_sub(length + format_omitted(groups.len() - index - 1).len());
            let start = out.len();
            group.write_line(&mut out, context, overflow_marker);
            let line_length = count_utf16_units(&out[start..]);
            if line_length > capacity && index > 0 {
                out.truncate(start);
                return out + &format_omitted(groups.len() - index);
            }
            truncate_text_from(&mut out, start, capacity);
            length += line_length.min(capacity);
        }
        out
    }
}

fn write_heading(out: &mut String, failure: &Failure, subject: FeedbackSubject, issue_count: usize) {
    let retry_instruction = match subject {
        FeedbackSubject::Call { tool } => {
            push_escaped(out, &truncate_text(tool, 64), false);
            " call it again."
        }
        FeedbackSubject::Answer => {
            out.push_str("The answer");
            " answer again."
        }
    };
    let sentence = match (failure.reason, subject) {
        (Reason::Truncated, _) => {
            [" was cut off. Write all of the JSON, shorter if need be, and", retry_instruction]
        }
        (Reason::Limit, _) if failure.issues.iter().any(|issue| issue.code == IssueCode::Internal) => {
            [" could not be checked because of an internal error. You may", retry_instruction]
        }
        (Reason::Limit, _) => [" is too large. Send less and", retry_instruction],
        (Reason::Refused, FeedbackSubject::Call { .. }) => {
            [" was not run.", " If it is still needed, make a proper tool call."]
        }
        (Reason::Refused, FeedbackSubject::Answer) => [" was not given.", ""],
        (Reason::Syntax | Reason::Ambiguous, _) => {
            [" could not be read. Write one valid JSON value and", retry_instruction]
        }
        _ if issue_count == 1 => [" has 1 problem. Fix it and", retry_instruction],
        _ => {
            out.push_str(" has ");
            write_usize(out, issue_count);
            [" problems. Fix them and", retry_instruction]
        }
    };
    out.extend(sentence);
}

impl<'a> Rejection<'a> {
    /// Returns the leading issues that fit within `MAX_ISSUES` and `MAX_PATH_BYTES`.
    pub fn get_reported_issues(&self) -> impl Iterator<Item = &Issue<'a>> {
        let mut bytes = 0;
        self.failure.issues.iter().take(MAX_ISSUES).take_while(move |issue| {
            let is_within_limit = bytes <= MAX_PATH_BYTES;
            bytes += issue.path.estimate_bytes();
            is_within_limit
        })
    }

    /// Returns the `Result` that JavaScript receives.
    pub fn to_value(&self, arena: &'a Bump) -> Value<'a> {
        let mut scratch = String::with_capacity(256);
        let mut format_text = |write: &dyn Fn(&mut String)| {
            scratch.clear();
            write(&mut scratch);
            Value::String(arena.alloc_str(&scratch))
        };
        let mut issues = ArenaVec::with_capacity_in(self.failure.issues.len().min(MAX_ISSUES), arena);
        for issue in self.get_reported_issues() {
            let mut members = ArenaVec::with_capacity_in(5, arena);
            members.push(("path", issue.path.to_value(arena)));
            members.push(("code", issue.code.as_str().into()));
            members.push(("message", format_text(&|text| issue.write_message(text))));
            if let Some(expected) = issue.expected {
                members.push(("expected", expected.into()));
            }
            if let Some(received) = &issue.received {
                members.push(("received", format_text(&|text| push_value(text, received))));
            }
            issues.push(Value::Object(members.into_bump_slice()));
        }
        object!(arena,
            "ok" => false,
            "reason" => self.failure.reason.as_str(),
            "issues" => Value::Array(issues.into_bump_slice()),
            "feedback" => &*arena.alloc_str(&self.feedback),
        )
    }
}
