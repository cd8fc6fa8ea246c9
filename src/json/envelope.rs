//! Call envelopes: objects that wrap a tool's arguments, such as `{"name": "pay", "arguments": {...}}`.

use super::{Tag, Value};

/// The namespace that OpenAI's chat template prefixes to tool names.
pub(super) const TOOL_NAMESPACE: &str = "functions.";

/// Namespaces that chat templates add to every tool. Any other prefix may identify a different tool.
const TEMPLATE_NAMESPACES: [&str; 5] = ["functions", "function", "default_api", "tools", "tool"];

/// Words that Harmony's special tokens put after a tool name.
const HEADER_WORDS: [&str; 4] = ["commentary", "analysis", "final", "json"];

/// The role of one member of a call envelope.
#[derive(Clone, Copy, Debug)]
pub enum EnvelopeMember<'a> {
    /// The name of the called tool.
    Name(&'a str),
    Arguments,
    /// `"function": {...}`, whose value is another envelope.
    NestedCall,
    /// The content block type.
    Type(&'a str),
    CallId,
}

impl<'a> EnvelopeMember<'a> {
    /// Returns `None` for any other member, which may be significant: `dry_run` must not be discarded.
    #[inline]
    pub fn classify(key: &str, value: Value<'a>) -> Option<Self> {
        match (key, value) {
            (
                "arguments" | "args" | "kwargs" | "parameters" | "params" | "input" | "tool_input"
                | "action_input" | "$PARAMETER_NAME",
                _,
            ) => Some(Self::Arguments),
            (
                "name" | "tool" | "tool_name" | "function" | "action" | "recipient_name",
                Value::String(name),
            ) => Some(Self::Name(name)),
            ("function", Value::Object(_)) => Some(Self::NestedCall),
            ("type", Value::String(block_type)) => Some(Self::Type(block_type)),
            ("id" | "call_id", Value::String(_)) => Some(Self::CallId),
            _ => None,
        }
    }
}

/// Whether a provider uses `block_type` as the `type` of a tool call.
pub fn is_tool_call_type(block_type: &str) -> bool {
    matches!(block_type, "function" | "function_call" | "tool_call" | "tool_use")
}

/// Returns `name` without the namespace of a chat template, such as `functions.`.
pub fn strip_tool_namespace(name: &str) -> &str {
    name.split_once(['.', '/', ':'])
        .filter(|(namespace, _)| TEMPLATE_NAMESPACES.contains(namespace))
        .map_or(name, |(_, bare_name)| bare_name)
}

/// Returns `name` without the special tokens, call index and namespace that a chat template adds to it:
/// `pay<|channel|>commentary` or `functions.pay:0`. Other text is kept, since it may be an argument.
pub fn normalize_tool_name(name: &str) -> &str {
    fn skip_tokens<'a>(mut text: &'a str, words: &[&str]) -> &'a str {
        loop {
            text = text.trim_start();
            let tag = Tag::parse(text, 0).filter(|tag| tag.is_special_token() || tag.is_call_delimiter());
            match tag.map(|tag| tag.after).or_else(|| words.iter().find_map(|word| text.strip_prefix(word))) {
                Some(rest) => text = rest,
                None => return text,
            }
        }
    }
    let name = skip_tokens(name, &[]);
    let name = match name.find('<') {
        Some(end) if skip_tokens(&name[end..], &HEADER_WORDS).is_empty() => name[..end].trim_end(),
        _ => name.trim_end(),
    };
    let indexed_name = name.rsplit_once(':').filter(|(_, index)| index.parse::<u32>().is_ok());
    strip_tool_namespace(indexed_name.map_or(name, |(name, _)| name))
}
