//! Writes sentences and schemas into descriptions.

use bumpalo::Bump;

use crate::json::{MAX_SAFE_INTEGER, Member, Value};
use crate::provider::has_format_pattern;
use crate::schema::{EmitStyle, Keywords, Node};

/// The style of a schema that is embedded in a description: it keeps only explanatory annotations.
#[derive(Clone, Copy)]
pub(super) struct EmbeddedStyle {
    pub omits_format_patterns: bool,
}

impl<'a> EmitStyle<'a> for EmbeddedStyle {
    fn keeps_annotation(&self, keyword: &str) -> bool {
        matches!(keyword, "description" | "default")
    }

    fn finalize_keywords(&mut self, node: &Node<'a>, keywords: &mut Keywords<'a>) {
        keywords.retain(|member| !(self.omits_format_patterns && is_format_pattern(node, member.0)));
    }
}

/// Whether `keyword` is a pattern of `node` that the name of its format describes in fewer tokens.
pub(super) fn is_format_pattern(node: &Node, keyword: &str) -> bool {
    keyword == "pattern" && has_format_pattern(Value::Object(node.assertions))
}

/// zod bounds every integer by the safe range, which `parse` enforces regardless.
pub(super) fn is_safe_integer_bound(keyword: &str, value: Value) -> bool {
    matches!(keyword, "minimum" | "maximum") && value.as_f64().map(f64::abs) == Some(MAX_SAFE_INTEGER)
}

/// Appends `sentences` to the description in `keywords`, or inserts one after `type`. Returns its length.
pub(super) fn append_description<'a>(
    keywords: &mut Keywords<'a>,
    sentences: &[&'a str],
    arena: &'a Bump,
) -> usize {
    let existing_index = keywords.iter().position(|member| member.0 == "description");
    let existing_text = existing_index.and_then(|index| keywords.remove(index).1.as_str());
    let text = match (existing_text, sentences) {
        (None, [only]) => *only,
        _ => arena.alloc_str(&[existing_text.as_slice(), sentences].concat().join("\n")),
    };
    let index_after_type = usize::from(matches!(keywords[..], [("type", _), ..]));
    keywords.insert(existing_index.unwrap_or(index_after_type), ("description", text.into()));
    text.len()
}

/// Formats the sentence for `keywords` that were removed from a schema.
pub(super) fn format_constraint_sentence<'a>(keywords: &[Member], arena: &'a Bump) -> &'a str {
    arena.alloc_str(&format!("Must also satisfy: {}", Value::Object(keywords)))
}
