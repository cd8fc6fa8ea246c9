//! Markup that models emit around JSON: reasoning blocks, code fences, tags and special tokens.

use super::envelope::TOOL_NAMESPACE;
use crate::text::{is_word_character, split_leading};

/// The opening and closing tags of reasoning blocks.
pub const REASONING_TAGS: [(&str, &str); 14] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis", "<|end|>"),
    ("<|channel>thought", "<channel|>"),
];

/// Markers that precede the tool name in the chat templates of open-weight models.
const TOOL_NAME_MARKERS: [&str; 12] = [
    "<function=",
    "<function name=\"",
    "<invoke name=\"",
    "<tool_call name=\"",
    "<tool name=\"",
    "<tool_name>",
    "<name>",
    TOOL_NAMESPACE,
    "[TOOL_CALLS]",
    "<｜tool▁sep｜>",
    "<tool_call>",
    ">call:",
];

/// Tags that wrap a single argument. JSON inside them is not the complete arguments object.
const ARGUMENT_TAGS: [&str; 4] = ["<parameter=", "<parameter name=", "<arg_key>", "<arg_value>"];

/// Prefixes of the special tokens that chat templates put between messages and calls.
const SPECIAL_TOKENS: [&str; 4] = ["<|", "<｜", "<tool_call>", "[TOOL_CALLS]"];

const MAX_TAG_LENGTH: usize = 96;

pub enum ReasoningTag {
    /// The byte length of an opening tag, and the tag that closes its block.
    Open(usize, &'static str),
    /// The byte length of a closing tag.
    Close(usize),
}

impl ReasoningTag {
    /// Returns the tag that `text` starts with, ignoring ASCII case.
    pub fn parse_prefix(text: &str) -> Option<Self> {
        if !text.starts_with(['<', '[', '◁']) {
            return None;
        }
        let has_prefix = |tag: &str| text.get(..tag.len()).is_some_and(|head| head.eq_ignore_ascii_case(tag));
        REASONING_TAGS.iter().find_map(|&(open, close)| {
            if has_prefix(open) {
                Some(Self::Open(open.len(), close))
            } else {
                // `<|end|>` also terminates messages that are not reasoning.
                (has_prefix(close) && close != "<|end|>").then_some(Self::Close(close.len()))
            }
        })
    }

    /// Whether `text` is a prefix of a reasoning tag.
    pub fn is_partial(text: &str) -> bool {
        let has_prefix =
            |tag: &str| tag.get(..text.len()).is_some_and(|head| head.eq_ignore_ascii_case(text));
        REASONING_TAGS.iter().any(|&(open, close)| has_prefix(open) || has_prefix(close))
    }

    /// Returns the offset after the first `closing_tag` in `text`.
    pub fn find_block_end(text: &str, closing_tag: &str) -> Option<usize> {
        let mut windows = text.as_bytes().windows(closing_tag.len());
        windows
            .position(|window| window.eq_ignore_ascii_case(closing_tag.as_bytes()))
            .map(|index| index + closing_tag.len())
    }
}

/// An XML tag or a special token in angle brackets, and the text around it.
#[derive(Clone, Copy)]
pub struct Tag<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
}

impl<'a> Tag<'a> {
    /// Returns the tag that starts at the byte `offset` of `text`.
    pub fn parse(text: &'a str, offset: usize) -> Option<Self> {
        let (before, rest) = text.split_at(offset);
        let (text, after) = rest.split_at(measure_tag(rest));
        text.starts_with('<').then_some(Self { before, text, after })
    }

    pub fn is_closing(&self) -> bool {
        self.text.starts_with("</")
    }

    /// Returns the element name without its namespace, which is `｜DSML｜` in DeepSeek's markup.
    pub fn get_name(&self) -> Option<&'a str> {
        let content = self.text[1..].trim_start_matches('/').trim_start_matches("｜DSML｜");
        let (name, rest) = split_leading(content, |c| is_word_character(c) || matches!(c, '-' | '.' | ':'));
        (name.starts_with(char::is_alphabetic) && rest.starts_with([' ', '=', '>']))
            .then(|| name.rsplit(':').next())?
    }

    /// Returns the value of the `name` attribute, or the `x` of `<parameter=x>`.
    pub fn get_name_attribute(&self) -> Option<&'a str> {
        let value = match self.text.split_once('=')? {
            (element, value) if !element.contains(' ') => value,
            _ => self.text.split_once(" name=")?.1,
        };
        value.trim_start_matches(['"', '\'']).split(['"', '\'', '>']).next()
    }

    /// Whether it is a token such as `<|im_end|>`, `<tool_call|>` or `<end_of_turn>`.
    pub fn is_special_token(&self) -> bool {
        let content = self.text[1..self.text.len() - 1].trim_start_matches('/');
        let name = content.trim_matches(['|', '｜']);
        let is_delimited = name.len() < content.len() && !name.is_empty();
        let is_gemma_token = ["start_of_", "end_of_", "start_function_", "end_function_"]
            .iter()
            .any(|prefix| name.starts_with(prefix));
        (is_delimited || is_gemma_token || matches!(name, "bos" | "eos")) && !name.contains(' ')
    }

    /// Whether it starts or ends a whole call, or a list of calls, and has no attribute.
    pub fn is_call_delimiter(&self) -> bool {
        let is_call =
            |name| matches!(name, "tool_call" | "tool_calls" | "function" | "function_calls" | "invoke");
        self.get_name().is_some_and(is_call) && !self.text.contains('=')
    }
}

pub fn iter_tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    memchr::memchr_iter(b'<', text.as_bytes()).filter_map(|offset| Tag::parse(text, offset))
}

/// Returns the length of the code fence that `text` starts with, including its language.
pub(super) fn measure_fence(text: &str) -> usize {
    let after = text.trim_start_matches(['`', '~']);
    if text.len() - after.len() < 3 {
        return text.len() - after.len();
    }
    text.len() - after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len()
}

/// Returns the length of the tag or special token that `text` starts with, or 0.
pub(super) fn measure_tag(text: &str) -> usize {
    let close = match text.as_bytes() {
        [b'<', next, ..] if !next.is_ascii_whitespace() => b'>',
        [b'[', ..] if text.starts_with("[TOOL_CALLS]") || text.starts_with("[ARGS]") => b']',
        _ => return 0,
    };
    let tag_bytes = text.bytes().skip(1).take(MAX_TAG_LENGTH).take_while(|byte| !b"{}[<\n".contains(byte));
    tag_bytes.into_iter().position(|byte| byte == close).map_or(0, |index| index + 2)
}

/// Whether `markup` is a fence or tag that must be followed by JSON.
pub(super) fn opens_json_block(markup: &str) -> bool {
    markup == "<tool_call>" || markup.eq_ignore_ascii_case("```json")
}

pub(super) fn has_special_token(text: &str) -> bool {
    SPECIAL_TOKENS.iter().any(|token| text.contains(token))
}

/// Whether the value after `preamble` is only one argument: `<parameter=fee>`, `pay(fee=`, `pay(1,` or `"fee":`.
pub(super) fn ends_with_argument_name(preamble: &str) -> bool {
    let line = preamble.trim_end().lines().next_back().unwrap_or_default().trim_start();
    ARGUMENT_TAGS.iter().any(|tag| preamble.contains(tag))
        || (line.ends_with(['=', ',']) && preamble.rfind('(') > preamble.rfind(')'))
        || (line.starts_with('"') && line.strip_suffix(':').is_some_and(|key| key.trim_end().ends_with('"')))
}

/// Returns the tool name in the text that precedes the arguments: `<function=pay>` or `pay(`.
pub fn find_tool_name(preamble: &str) -> Option<&str> {
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let name = match preamble.trim_end().strip_suffix('(') {
        Some(call) if call.ends_with(is_name_char) => &call[call.trim_end_matches(is_name_char).len()..],
        _ => {
            let react_marker = preamble.contains("Action Input:").then_some("Action: ");
            let markers = TOOL_NAME_MARKERS.into_iter().chain(react_marker);
            let starts = markers.filter_map(|marker| Some(preamble.rfind(marker)? + marker.len()));
            let attribute = || iter_tags(preamble).filter_map(|tag| tag.get_name_attribute()).last();
            let header = || {
                let mut values = preamble
                    .lines()
                    .filter_map(|line| line.strip_prefix("Tool: ").or(line.strip_prefix("Function: ")));
                values.rfind(|value| !value.is_empty() && value.chars().all(is_name_char))
            };
            let Some(start) = starts.max() else { return attribute().or_else(header) };
            let rest = &preamble[start..];
            &rest[..rest.len() - rest.trim_start_matches(is_name_char).len()]
        }
    };
    (!name.is_empty()).then_some(name)
}
