//! The issues of a rejected call, as data.

use bumpalo::Bump;

use super::render::push_value;
use super::{IssueCode, messages};
use crate::json::{Member, ParseError, ParseErrorKind, Path, PathSegment, Value};
use crate::string_enum::string_enum;
use crate::text::{find_nearest_name, push_escaped, push_quoted, truncate_text};

/// Suggestions are computed only for this many issues, since feedback cannot hold more.
const MAX_SUGGESTIONS: usize = 64;

string_enum! {
    /// The category of a failure.
    pub enum Reason {
        Truncated = "truncated",
        Syntax = "syntax",
        Ambiguous = "ambiguous",
        Invalid = "invalid",
        Limit = "limit",
        UnknownTool = "unknown-tool",
        Refused = "refused",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Issue<'a> {
    pub path: Path<'a>,
    pub code: IssueCode,
    /// The text that precedes `expected` and `received`. It may be empty.
    pub message: &'a str,
    pub expected: Option<&'a str>,
    pub received: Option<Value<'a>>,
    /// The key or enum member that was probably intended.
    pub suggestion: Option<&'a str>,
}

impl<'a> Issue<'a> {
    pub fn with_message(path: Path<'a>, code: IssueCode, message: &'a str) -> Self {
        Self { path, code, message, expected: None, received: None, suggestion: None }
    }

    pub fn from_mismatch(path: Path<'a>, code: IssueCode, expected: &'a str, received: Value<'a>) -> Self {
        Self { expected: Some(expected), received: Some(received), ..Self::with_message(path, code, "") }
    }

    pub fn from_unsafe_number(path: Path<'a>, received: Value<'a>) -> Self {
        Self::from_mismatch(path, IssueCode::UnsafeNumber, messages::JS_SAFE_NUMBER, received)
    }

    pub fn from_limit(kind: ParseErrorKind) -> Self {
        let (_, code, message) = messages::classify_parse_error(kind);
        Self::with_message(Path::ROOT, code, message)
    }

    /// Appends the full message, without the path.
    pub fn write_message(&self, out: &mut String) {
        push_escaped(out, &truncate_text(self.message, 300), false);
        if let Some(expected) = self.expected {
            out.extend([if self.message.is_empty() { "expected " } else { "; expected " }, expected]);
        }
        if let Some(received) = &self.received {
            out.push_str(", got ");
            push_value(out, received);
        }
        if let Some(suggestion) = self.suggestion {
            out.push_str("; did you mean ");
            push_quoted(out, suggestion, 64);
            out.push('?');
        }
    }
}

#[derive(Debug, Default)]
pub struct IssueList<'a>(Vec<Issue<'a>>);

impl<'a> IssueList<'a> {
    /// The search for issues stops at this many.
    pub const CAPACITY: usize = 1000;

    pub fn push(&mut self, issue: Issue<'a>) {
        if !self.is_full() {
            self.0.push(issue);
        }
    }

    /// Adds an issue for the unknown key at the end of `path`. The suggestion is one of `listed_keys` that is
    /// not already among the object's `members`.
    pub fn push_unknown_key(
        &mut self,
        path: Path<'a>,
        listed_keys: &mut dyn Iterator<Item = &'a str>,
        members: &[Member],
    ) {
        let Some((_, PathSegment::Key(key))) = path.split_last().filter(|_| !self.is_full()) else { return };
        let has_same_key = |earlier: &&Issue| {
            earlier.path.split_last().is_some_and(|(_, segment)| segment == PathSegment::Key(key))
        };
        let suggestion = if self.0.len() < MAX_SUGGESTIONS {
            find_nearest_name(
                key,
                listed_keys
                    .filter(|name| members.len() > 256 || !members.iter().any(|member| member.0 == *name)),
            )
        } else {
            self.0[..MAX_SUGGESTIONS].iter().find(has_same_key).and_then(|earlier| earlier.suggestion)
        };
        self.push(Issue {
            suggestion,
            ..Issue::with_message(path, IssueCode::UnknownKey, messages::UNKNOWN_KEY)
        });
    }

    #[inline]
    pub fn append(&mut self, other: Self) {
        other.0.into_iter().for_each(|issue| self.push(issue));
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= Self::CAPACITY
    }
}

impl<'a> std::ops::Deref for IssueList<'a> {
    type Target = [Issue<'a>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

#[derive(Debug)]
pub struct Failure<'a> {
    pub reason: Reason,
    pub issues: IssueList<'a>,
    /// The value that the issue paths refer to, or null if there is none.
    pub value: Value<'a>,
    /// The slice of the input that caused the failure, if neither the reader nor a path locates it.
    pub excerpt: Option<&'a str>,
}

impl<'a> Failure<'a> {
    pub fn from_issues(issues: IssueList<'a>) -> Self {
        Self { reason: Reason::Invalid, issues, value: Value::Null, excerpt: None }
    }

    pub fn from_issue(reason: Reason, issue: Issue<'a>) -> Self {
        Self { reason, ..Self::from_issues(IssueList(vec![issue])) }
    }

    /// Creates a failure with one issue at the root path.
    pub fn at_root(reason: Reason, code: IssueCode, message: &'a str) -> Self {
        Self::from_issue(reason, Issue::with_message(Path::ROOT, code, message))
    }

    /// Creates the failure for a parse error in the text at `path`.
    #[cold]
    pub fn from_parse_error(error: ParseError<'a>, path: Path<'a>, arena: &'a Bump) -> Self {
        let (reason, code, _) = messages::classify_parse_error(error.kind);
        Self::from_issue(
            reason,
            Issue::with_message(path, code, arena.alloc_str(&messages::format_parse_error(&error))),
        )
    }
}
