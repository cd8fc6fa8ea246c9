//! The fixed messages. They are public API: models act on them, and stored transcripts are matched against
//! them.

use super::{IssueCode, Reason};
use crate::json::{ParseError, ParseErrorKind};
use crate::text::{find_nearest_name, quote, rank_by_distance, truncate_text};

pub const UNKNOWN_KEY: &str = "unknown property";
pub const DISCARDED: &str = "the tool would ignore this value, so the call cannot run as written";
pub const MISSING: &str = "missing";
pub const NOT_ALLOWED: &str = "not allowed; leave it out";
pub const JS_SAFE_NUMBER: &str = "a number that is exact as a double (integers up to 9007199254740991)";
pub const MULTIPLE_BRANCHES_MATCH: &str = "fits more than one of the alternatives; it must fit exactly one";
pub const CONSTRAINT_VIOLATED: &str = "breaks a rule of the schema";
pub const TOO_MUCH_WORK: &str = "checking the input against this schema is over the limit on work";
pub const TOKEN_LIMIT_REACHED: &str = "the output reached the token limit";
pub const INCOMPLETE: &str = "generation stopped before the model had finished";
pub const EMPTY: &str = "the text is empty";
pub const WITHHELD: &str = "the provider refused or abandoned this turn";
pub const TEXT_CALL: &str = "the call was written as text, so it did not run";
pub const TEXT_CALL_DETACHED_ARGUMENTS: &str =
    "the call has no arguments, but the message text has markup for some; pass them in the call";
pub const TEXT_CALL_TRUNCATED: &str =
    "the call was written as text and is incomplete; make a proper tool call";
pub const TEXT_CALL_SYNTAX: &str = "the call was written as text and is malformed; make a proper tool call";
pub const TEXT_CALL_TRAILING_TEXT: &str =
    "other text follows a call that was written as text; if it is still needed, make a proper tool call";
pub const TEXT_CALL_AMBIGUOUS_BOUNDARY: &str =
    "the markup does not show where a value ends; make a proper tool call";
pub const TEXT_CALL_AMBIGUOUS_TYPE: &str =
    "the markup does not show this value's type; make a proper tool call";
pub const TEXT_CALL_AMBIGUOUS_NEWLINES: &str =
    "the markup does not show whether the outer line breaks belong to this value; make a proper tool call";
pub const TEXT_CALL_LIMIT: &str = "calls written as text are over a limit on their number, size or nesting";
pub const DUPLICATE_KEY: &str = "given twice with different values";
pub const MALFORMED_PAIR: &str = "each item must be {\"key\": a string, \"value\": ...} and nothing else";
pub const PAIR_OUTSIDE_ARRAY: &str = "expected a list of pairs, got one pair outside a list";
pub const ITEM_OUTSIDE_ARRAY: &str = "expected a list, got one item outside a list";
pub const MALFORMED_WRAPPER: &str = "must be given, as the only property of its object";
pub const MALFORMED_ADDITIONAL_PROPERTIES: &str = "the other properties must be given as an object";
pub const MALFORMED_CLEAR_LIST: &str =
    "list only optional properties that may be null and have no other value";
pub const MALFORMED_TUPLE: &str = "give the items under the listed names, in order and with no gaps";
pub const UNUSABLE_SCHEMA: &str = "The tool cannot be used. Do not call it again.";
pub const UNDECODED_REPAIR: &str = "write each property name and each array exactly as the schema does";
pub const DOCUMENT_TOO_LARGE: &str =
    "the document is over the limit of 32 MiB, 1,000,000 values or 256 levels";
pub const NOT_JSON: &str = "not a JSON value";

/// Returns the reason, the issue code and the message for a parse error.
pub(super) fn classify_parse_error(kind: ParseErrorKind) -> (Reason, IssueCode, &'static str) {
    use Reason::{Ambiguous, Limit, Syntax, Truncated};
    match kind {
        ParseErrorKind::UnexpectedEof => (Truncated, IssueCode::CutOff, "the text ends before the JSON does"),
        ParseErrorKind::NoJson => (Syntax, IssueCode::NoJson, "there is no JSON in the text"),
        ParseErrorKind::ExpectedValue => (Syntax, IssueCode::Syntax, "expected a JSON value"),
        ParseErrorKind::ExpectedKey => {
            (Syntax, IssueCode::Syntax, "expected a property name in double quotes")
        }
        ParseErrorKind::ExpectedColon => (Syntax, IssueCode::Syntax, "expected \":\""),
        ParseErrorKind::ExpectedCommaOrBrace => (Syntax, IssueCode::Syntax, "expected \",\" or \"}\""),
        ParseErrorKind::ExpectedCommaOrBracket => (Syntax, IssueCode::Syntax, "expected \",\" or \"]\""),
        ParseErrorKind::Elision => {
            (Syntax, IssueCode::Elision, "a comment stands in for content; write all of it")
        }
        ParseErrorKind::ContentInComment => {
            (Syntax, IssueCode::Elision, "a comment contains a property or an item; write no comments")
        }
        ParseErrorKind::Mentioned => (
            Ambiguous,
            IssueCode::Mentioned,
            "the JSON is part of a sentence or a comment; if you mean it, send it with no other text",
        ),
        ParseErrorKind::UnknownLabel => (
            Ambiguous,
            IssueCode::Mentioned,
            "the JSON is under a label or inside a tag; if you mean it, send it with no other text",
        ),
        ParseErrorKind::Correction => (
            Ambiguous,
            IssueCode::Correction,
            "the text after the JSON may change it; send the final JSON with no other text",
        ),
        ParseErrorKind::LoneSurrogate => {
            (Syntax, IssueCode::LoneSurrogate, "a string holds half of a surrogate pair")
        }
        ParseErrorKind::SpecialToken => {
            (Syntax, IssueCode::SpecialToken, "a string is broken off by a special token")
        }
        ParseErrorKind::ContentOutsideRoot => {
            (Syntax, IssueCode::Outside, "part of the JSON lies outside its braces")
        }
        ParseErrorKind::NonstandardJson => {
            (Syntax, IssueCode::Inexact, "only exact JSON is accepted, with nothing around it")
        }
        ParseErrorKind::MultipleValues => {
            (Ambiguous, IssueCode::TwoValues, "there are two different JSON values; send just one")
        }
        ParseErrorKind::DuplicateKey => (Ambiguous, IssueCode::DuplicateKey, DUPLICATE_KEY),
        ParseErrorKind::InnerQuotes => (
            Ambiguous,
            IssueCode::InnerQuotes,
            "it is unclear where a string ends; write quotes inside it as \\\"",
        ),
        ParseErrorKind::MixedEscapes => {
            (Ambiguous, IssueCode::MixedEscapes, "a backslash is unclear; write a literal one as \\\\")
        }
        ParseErrorKind::AdjacentItems => {
            (Ambiguous, IssueCode::AdjacentItems, "two items have no comma between them")
        }
        ParseErrorKind::TooLong => (Limit, IssueCode::TooLong, "the input is over the limit of 4 MiB"),
        ParseErrorKind::TooDeep => {
            (Limit, IssueCode::TooDeep, "the input is over the limit of 64 levels of nesting")
        }
        ParseErrorKind::TooManyValues => {
            (Limit, IssueCode::TooManyValues, "the input is over the limit of 200,000 values")
        }
    }
}

pub(super) fn format_parse_error(error: &ParseError) -> String {
    let (reason, code, message) = classify_parse_error(error.kind);
    if matches!(reason, Reason::Limit | Reason::Truncated)
        || matches!(error.kind, ParseErrorKind::NoJson | ParseErrorKind::NonstandardJson)
    {
        return message.to_owned();
    }
    let (line, column) = error.get_line_and_column();
    let rest = &error.text[error.offset..];
    match code {
        IssueCode::DuplicateKey => format!("line {line}, column {column}: {} is {message}", quote(error.key)),
        IssueCode::Syntax => {
            format!("line {line}, column {column}: {message}, got {}", quote(&truncate_text(rest, 16)))
        }
        _ => format!("line {line}, column {column}: {message}"),
    }
}

pub fn format_swallowed_parameter(name: &str) -> String {
    format!(
        "the string runs into markup for {0}; end it before the markup, and send {0} as its own property",
        quote(name)
    )
}

pub fn format_template_token(token: &str) -> String {
    format!("the string starts or ends with the template token {}; send it without the token", quote(token))
}

pub fn format_control_escape(letter: char) -> String {
    format!("\\{letter} was read as a control character; write every literal backslash as \\\\")
}

pub fn format_placeholder(word: &str) -> String {
    format!(
        "the unquoted {} may be a variable; write the actual value, in double quotes if it is a string",
        quote(word)
    )
}

pub fn format_ambiguous_null(word: &str) -> String {
    format!("{word} may be null or an enum member; write null, or the member in double quotes")
}

pub fn format_other_tool(name: &str) -> String {
    format!("the arguments are addressed to another tool, {}", quote(name))
}

pub fn format_unknown_tool(name: &str, tool_names: &[&str]) -> String {
    const MAX_LISTED_TOOLS: usize = 5;
    let ranked = rank_by_distance(name, &mut tool_names.iter().copied());
    let quoted_names: Vec<_> =
        ranked.iter().take(MAX_LISTED_TOOLS).map(|entry| format!("\"{}\"", entry.1)).collect();
    let hint = match quoted_names.as_slice() {
        [] => "No tools are available.".to_owned(),
        [best, ..] if find_nearest_name(name, [ranked[0].1]).is_some() => format!("Did you mean {best}?"),
        _ => format!(
            "The {} are {}.",
            if tool_names.len() > MAX_LISTED_TOOLS { "nearest" } else { "tools" },
            quoted_names.join(", ")
        ),
    };
    format!("There is no tool named {}. {hint}", quote(name))
}
