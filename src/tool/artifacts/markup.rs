//! Chat template markup that an inference server left in a string when it converted a call to JSON.

use crate::json::{ReasoningTag, Tag, iter_tags};
use crate::text::{is_word_character, split_leading};

/// Tokens that delimit one string value.
const VALUE_DELIMITERS: [&str; 6] =
    ["<|\"|>", "<escape>", "<arg_value>", "</arg_value>", "<|begin_of_box|>", "<|end_of_box|>"];

/// MiniMax M3 writes this token before each tag.
const NAMESPACE_TOKEN: &str = "]<]minimax[>[";

/// Element names of call markup that ordinary XML and HTML also use.
const GENERIC_NAMES: [&str; 3] = ["parameter", "function", "s"];

/// Returns the name of a parameter that is written as markup inside `text`, the value of `key`.
///
/// Only the first parameter tag is considered: in a template or an example it follows the tag of its call,
/// whereas in an artifact it follows the end of the value.
pub(super) fn find_swallowed_parameter<'t>(
    text: &'t str,
    key: &str,
    is_declared: &dyn Fn(&str) -> bool,
    is_absent: &dyn Fn(&str) -> bool,
) -> Option<&'t str> {
    let mut previous_tag: Option<Tag> = None;
    let (mut has_opening_tag, mut is_key_opened) = (false, false);
    let mut depth = 0_usize;
    for tag in iter_tags(text) {
        let previous_tag = previous_tag.replace(tag);
        if tag.is_closing() {
            depth = depth.saturating_sub(1);
            continue;
        }
        // The closing tag directly before this one, if it has no opening tag and so ends the value.
        let end_tag = previous_tag.filter(|previous| {
            let name = previous.get_name();
            let gap = &tag.before[previous.before.len() + previous.text.len()..];
            previous.is_closing()
                && matches!(gap.trim(), "" | NAMESPACE_TOKEN)
                && (!has_opening_tag || is_parameter_tag(previous) || (name == Some(key) && !is_key_opened))
        });
        let ends_key = end_tag.is_some_and(|end_tag| end_tag.get_name() == Some(key));
        if is_parameter_tag(&tag) {
            let name =
                tag.get_name_attribute().or_else(|| Some(tag.after.split_once("</arg_key>")?.0.trim()))?;
            let starts_value = || depth == 0 && name != key && starts_trailing_value(tag);
            let is_swallowed =
                ends_key || (is_declared(name) && (end_tag.is_some() || (starts_value() && is_absent(name))));
            return is_swallowed.then_some(name);
        }
        let name = match tag.get_name() {
            Some(name) if ends_key || end_tag.is_some_and(|end_tag| is_parameter_tag(&end_tag)) => {
                tag.get_name_attribute().or(Some(name))
            }
            // An unknown template's parameter tag, whose value lasts to the end: `</arg><arg name="a">1`.
            name if end_tag.is_some_and(|end_tag| end_tag.get_name() == name) => {
                let has_open_value = || !tag.after.contains('<') && !tag.after.trim().is_empty();
                tag.get_name_attribute().filter(|name| has_open_value() && is_absent(name))
            }
            // Gemma's syntax is `key:<|"|>value<|"|>,next:1`.
            _ if VALUE_DELIMITERS[..2].contains(&tag.text) && !has_opening_tag => {
                let next_member =
                    tag.after.strip_prefix(',').map(|rest| split_leading(rest, is_word_character));
                next_member.and_then(|(name, rest)| rest.starts_with(':').then_some(name))
            }
            _ => None,
        };
        if name.is_some_and(is_declared) {
            return name;
        }
        has_opening_tag = true;
        depth += 1;
        is_key_opened |= tag.get_name() == Some(key);
    }
    None
}

/// Returns the name of a member or a keyword argument that follows the first quote of `text`, as in
/// `March", "dry_run": true`. That quote has no opening quote, so it was meant to end the string.
pub(super) fn find_swallowed_member(text: &str) -> Option<&str> {
    let find_after = |quote: char| {
        let (_, after) = text.split_once(quote).filter(|(before, _)| !before.ends_with(['(', '[', '=']))?;
        let next_member = after.strip_prefix(',')?.trim_start();
        let (name, rest) = split_leading(next_member.trim_start_matches(quote), is_word_character);
        // An apostrophe may end a word, so the name after one must be quoted too.
        let is_key = quote == '"' || rest.starts_with(quote);
        (is_key && rest.trim_start_matches(quote).starts_with([':', '='])).then_some(name)
    };
    find_after('"').or_else(|| find_after('\''))
}

fn is_parameter_tag(tag: &Tag) -> bool {
    matches!(tag.get_name(), Some("parameter" | "arg_key" | "arg_value")) || tag.text == "</｜DSML｜>"
}

/// Whether the parameter `tag` starts a value that lasts to the end of the string, and is not quoted or part
/// of a sentence.
fn starts_trailing_value(tag: Tag) -> bool {
    let is_in_code = tag.before.bytes().filter(|byte| *byte == b'`').count() % 2 == 1;
    let starts_line = tag.before.trim_end_matches(' ').ends_with('\n');
    let is_in_sentence =
        (tag.before.ends_with([' ', '"', '\'']) && !starts_line) || tag.after.starts_with(' ');
    let is_closed = iter_tags(tag.after)
        .any(|tag| tag.is_closing() && is_parameter_tag(&tag) && tag.get_name() != Some("arg_key"));
    let is_appended = !tag.before.trim().is_empty() && tag.after.ends_with('>');
    !is_in_code && !is_in_sentence && !tag.after.is_empty() && (!is_closed || is_appended)
}

/// Returns a template token at either end of `text`, the value of `key`. The token must touch other content,
/// and that content must have no template markup: a string may be a token, or a prompt made of them.
pub(super) fn find_edge_token<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let mut content = text.trim_ascii();
    if !content.starts_with('<') && !content.ends_with('>') {
        let is_attached =
            |value: &str| value.ends_with(|c| !" `".contains(c)) && !value.contains(NAMESPACE_TOKEN);
        return content.strip_suffix(NAMESPACE_TOKEN).is_some_and(is_attached).then_some(NAMESPACE_TOKEN);
    }
    let is_own_tag = |tag: &Tag| tag.get_name() == Some(key);
    let is_generic =
        |tag: &Tag| is_own_tag(tag) || tag.get_name().is_some_and(|name| GENERIC_NAMES.contains(&name));
    let is_template_tag = |tag: &Tag| {
        is_generic(tag)
            || is_call_markup(tag)
            || tag.is_special_token()
            || ReasoningTag::parse_prefix(tag.text).is_some()
    };

    let leading_tag = Tag::parse(content, 0).filter(|tag| {
        let starts_value = VALUE_DELIMITERS.contains(&tag.text)
            || (is_parameter_tag(tag) && tag.get_name_attribute() == Some(key))
            || (tag.is_special_token() && is_call_markup(tag));
        starts_value && !tag.is_closing() && !tag.after.starts_with(' ')
    });
    content = leading_tag.map_or(content, |tag| tag.after);

    let (mut trailing_tag, mut is_specific) = (None, leading_tag.is_some());
    while let Some(tag) = parse_last_tag(content.trim_ascii_end())
        && is_template_tag(&tag)
        && (tag.is_closing() || tag.get_name().is_none_or(|name| name == "tool_call") || !is_xml_tag(&tag))
    {
        is_specific |= !is_generic(&tag) || trailing_tag.is_some();
        (trailing_tag, content) = (Some(tag), tag.before);
    }
    let trailing_tag = trailing_tag.filter(|tag| {
        let may_start_line = tag.is_closing() || is_call_markup(tag);
        !content.ends_with([' ', '`', '"', '\'']) && (may_start_line || !content.ends_with('\n'))
    });

    let token = leading_tag.or(trailing_tag)?;
    let has_other_markup = iter_tags(content).any(|tag| !is_specific || is_template_tag(&tag));
    (!has_other_markup && !content.trim_ascii().is_empty()).then_some(token.text)
}

fn parse_last_tag(text: &str) -> Option<Tag<'_>> {
    let start = text.strip_suffix('>')?.rfind('<')?;
    Tag::parse(text, start).filter(|tag| tag.after.is_empty())
}

fn is_xml_tag(tag: &Tag) -> bool {
    !tag.is_special_token() && tag.text != "<escape>"
}

/// Whether `tag` is part of the syntax of a tool call, as opposed to that of a message.
fn is_call_markup(tag: &Tag) -> bool {
    VALUE_DELIMITERS.contains(&tag.text)
        || is_parameter_tag(tag)
        || matches!(tag.get_name(), Some("invoke" | "tool_call" | "tool_calls" | "function_calls"))
        || (tag.is_special_token()
            && ["call", "channel", "python_tag"].iter().any(|part| tag.text.contains(part)))
}
