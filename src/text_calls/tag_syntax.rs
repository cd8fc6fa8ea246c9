//! Parameters that are written as elements, such as `<parameter=zip>10115</parameter>`.

use super::TextCallError;
use super::formats::{TagSyntax, ValueLayout};
use super::parser::{CallParser, ParseResult};
use crate::json::Limits;

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub(super) key: &'a str,
    pub(super) content: Content<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Content<'a> {
    /// The markup declares a string.
    String(&'a str),
    /// The markup declares a type other than string.
    Json(&'a str),
    /// Only the schema can decide the type.
    Untyped(&'a str),
    /// Like `Untyped`, with newlines that may be either layout or part of a string.
    Padded(&'a str),
    /// The members of an object or the items of an array. Without any, it may also be an empty string.
    Children(&'a [Parameter<'a>]),
}

impl<'a> CallParser<'a, '_> {
    /// Parses sibling elements, and stops before the end tag `parent_end`.
    pub(super) fn parse_parameters(
        &mut self,
        tags: &TagSyntax,
        parent_end: &str,
        depth: usize,
    ) -> ParseResult<&'a [Parameter<'a>]> {
        if depth > Limits::ARGUMENTS.max_depth {
            return Err(TextCallError::Limit);
        }
        let mut parameters = Vec::new();
        loop {
            self.cursor.skip_whitespace();
            if self.cursor.is_before(parent_end) {
                return Ok(self.arena.alloc_slice_copy(&parameters));
            }
            parameters.push(self.parse_parameter(tags, depth)?);
        }
    }

    fn parse_parameter(&mut self, tags: &TagSyntax, depth: usize) -> ParseResult<Parameter<'a>> {
        let start_tag = self.cursor.consume(tags.start).ok_or_else(|| self.get_syntax_error())?;
        let has_children = tags.layout == ValueLayout::Nested
            && self.cursor.look_ahead(|cursor| {
                cursor.is_before(tags.end) || {
                    cursor.skip_whitespace();
                    cursor.is_before(tags.start)
                }
            });
        let content = if has_children {
            Content::Children(self.parse_parameters(tags, tags.end, depth + 1)?)
        } else {
            let text = self.parse_element_text(tags)?;
            match start_tag.type_label {
                "" => remove_layout(text, tags.layout),
                // DSML writes `string="true"`, and Kimi `type="string"`.
                "true" | "string" => Content::String(text),
                _ => Content::Json(text),
            }
        };
        match self.cursor.consume(tags.end) {
            Some(end_tag) if end_tag.name.is_empty() || end_tag.name == start_tag.name => {
                Ok(Parameter { key: start_tag.name, content })
            }
            _ => Err(TextCallError::Syntax),
        }
    }

    /// Returns the text up to the first end tag. A start tag before it is an error: either an end tag is missing, or
    /// the value quotes markup, and then the first end tag is not its own.
    fn parse_element_text(&mut self, tags: &TagSyntax) -> ParseResult<&'a str> {
        let tag_initial = char::from(tags.end.as_bytes()[0]);
        let start = self.cursor.offset;
        loop {
            self.cursor.offset +=
                self.cursor.get_remainder().find(tag_initial).ok_or(TextCallError::Truncated)?;
            if self.cursor.is_before(tags.end) {
                return Ok(&self.cursor.text[start..self.cursor.offset]);
            }
            if !self.cursor.has_reached_end && tags.reserved.iter().any(|tag| self.cursor.is_before(tag)) {
                return Err(TextCallError::AmbiguousBoundary);
            }
            self.cursor.offset += 1;
        }
    }
}

fn remove_layout(text: &str, layout: ValueLayout) -> Content<'_> {
    let newline = if text.starts_with("\r\n") { "\r\n" } else { "\n" };
    let has_leading_newline = text.starts_with(newline);
    let has_trailing_newline = text.trim_end_matches([' ', '\t']).ends_with('\n');
    match layout {
        ValueLayout::OwnLines if text == newline => Content::Untyped(""),
        ValueLayout::OwnLines
            if let Some(value) = text.strip_prefix(newline).and_then(|rest| rest.strip_suffix(newline)) =>
        {
            Content::Untyped(value)
        }
        ValueLayout::OwnLines if has_leading_newline || has_trailing_newline => Content::Padded(text),
        _ if has_leading_newline && has_trailing_newline => Content::Padded(text),
        _ => Content::Untyped(text),
    }
}
