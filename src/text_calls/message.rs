//! Decides whether a message attempts a call, or only mentions one.

use bumpalo::Bump;

use super::TextCallError;
use super::parser::{CallParser, TextCall};
use super::scanner::{Event, Scanner};
use crate::json::{is_space, iter_tags, strip_tool_namespace};

/// The limit on the positions in one message that are parsed as calls or that end a reasoning block.
const MAX_EVENTS: usize = 256;

#[derive(Debug)]
pub struct CallAttempt<'a> {
    /// The byte offset at which the calls start. The text before it is the message without them.
    pub offset: usize,
    /// The name in the last call that was read, as written. It is empty if an error precedes every name.
    pub last_name: &'a str,
    /// One error rejects every call of the message.
    pub calls: Result<Vec<TextCall<'a>>, TextCallError>,
}

/// Returns the calls that end `text`, or `None` if it attempts no call. A call without markup counts only if it is
/// the whole message and names one of `tool_names`.
pub fn find_text_calls<'a>(text: &'a str, tool_names: &[&str], arena: &'a Bump) -> Option<CallAttempt<'a>> {
    let mut parser = CallParser::new(text, tool_names, arena);
    let mut attempt = find_attempt(&mut parser)?;
    if parser.is_oversized {
        attempt.calls = Err(TextCallError::Limit);
    }
    Some(attempt)
}

fn find_attempt<'a>(parser: &mut CallParser<'a, '_>) -> Option<CallAttempt<'a>> {
    let mut scanner = Scanner::INITIAL;
    // Scanning continues after a failure, because the rest of the text may reveal that it was part of the reasoning.
    let mut first_failure = None;
    // After an error in the arguments, the scanner may have resumed inside a string.
    let mut may_be_in_string = false;

    for _ in 0..MAX_EVENTS {
        let is_bare = match scanner.find_next_event(&mut parser.cursor, parser.tool_names) {
            Event::Candidate { is_bare } => is_bare,
            Event::ImplicitReasoningEnd => {
                first_failure = None;
                continue;
            }
            Event::EndOfText => return first_failure,
        };
        let offset = parser.cursor.offset;
        let calls = parser.parse_calls();
        let mut attempt = CallAttempt { offset, last_name: parser.last_name, calls };
        let is_attempted =
            if is_bare { is_bare_attempt(&attempt, parser) } else { is_markup_attempt(&attempt, parser) };

        match attempt.calls {
            Ok(_) | Err(TextCallError::Truncated | TextCallError::Limit) if is_attempted => {
                if may_be_in_string && attempt.calls.is_ok() {
                    attempt.calls = Err(TextCallError::AmbiguousBoundary);
                } else if attempt.calls.is_ok() && is_unclosed_element(&parser.cursor.text[..offset]) {
                    attempt.calls = Err(TextCallError::Syntax);
                }
                return first_failure.or(Some(attempt));
            }
            Err(TextCallError::TrailingText) => {}
            _ => may_be_in_string |= parser.has_arguments,
        }
        if is_attempted {
            first_failure.get_or_insert(attempt);
        }
        if parser.cursor.offset == offset {
            parser.cursor.skip_character();
        }
        scanner = Scanner::IN_PROSE;
    }
    first_failure.or(Some(CallAttempt {
        offset: parser.cursor.text.len(),
        last_name: "",
        calls: Err(TextCallError::Limit),
    }))
}

/// Whether `prose` starts with a tag that it does not close, such as a draft or an unknown model's reasoning tag.
fn is_unclosed_element(prose: &str) -> bool {
    let mut tags = iter_tags(prose.trim_start());
    let first_tag =
        tags.next().filter(|tag| tag.before.is_empty() && !tag.is_closing() && !tag.is_special_token());
    let name = first_tag.and_then(|tag| tag.get_name());
    name.is_some() && !tags.any(|tag| tag.is_closing() && tag.get_name() == name)
}

/// Markup is an attempted call, except for a lone tag in the middle of a sentence.
fn is_markup_attempt(attempt: &CallAttempt, parser: &CallParser) -> bool {
    let prose = parser.cursor.text[..attempt.offset].trim_end_matches(' ');
    !matches!(attempt.calls, Err(TextCallError::Syntax))
        || parser.has_arguments
        || is_tool_name(attempt.last_name, parser.tool_names)
        || prose.is_empty()
        || prose.ends_with('\n')
}

/// A call without markup, or in a code fence, is attempted only if the message contains nothing else.
fn is_bare_attempt(attempt: &CallAttempt, parser: &CallParser) -> bool {
    match &attempt.calls {
        Ok(calls) => calls.iter().any(|call| is_tool_name(call.name, parser.tool_names)),
        Err(_) if !is_tool_name(attempt.last_name, parser.tool_names) => false,
        Err(TextCallError::Truncated | TextCallError::Limit) => true,
        Err(TextCallError::TrailingText) => false,
        Err(_) => {
            parser.cursor.text.trim_end_matches(|c| is_space(c) || c == '`').ends_with(['}', ']', ')', '>'])
        }
    }
}

pub(super) fn is_tool_name(name: &str, tool_names: &[&str]) -> bool {
    let unqualified_name = strip_tool_namespace(name);
    tool_names.iter().any(|tool_name| tool_name.eq_ignore_ascii_case(unqualified_name))
}
