//! Calls whose arguments are JSON, and envelopes: JSON objects that contain both the name and the arguments.

use bumpalo::Bump;

use super::TextCallError;
use super::cursor::Cursor;
use super::message::is_tool_name;
use super::parser::{Arguments, CallParser, ParseResult};
use crate::json::{
    EnvelopeMember, ExpectedRoot, Limits, ParseErrorKind, PathSegment, RepairCode, RepairSet, SourceMap,
    SourceValue, Value, is_tool_call_type, locate_json,
};

const CALL_LIST_KEY: &str = "tool_calls";

/// How many bytes of an envelope that cannot be parsed are searched for the tool's name.
const NAME_SEARCH_BYTES: usize = 512;

pub(super) struct JsonValue<'a> {
    pub value: Value<'a>,
    pub source: &'a str,
    pub repairs: RepairSet,
}

impl<'a> CallParser<'a, '_> {
    /// Parses the JSON value at the cursor with the lenient reader.
    pub(super) fn parse_json_value(&mut self) -> ParseResult<JsonValue<'a>> {
        let start = self.cursor.offset;
        let result = self.json_parser.parse_value_at(start);
        self.cursor.offset = self.cursor.text.floor_char_boundary(self.json_parser.reader.offset);
        match result.map_err(|error| error.kind) {
            Ok(value) => {
                let source = &self.cursor.text[start..self.cursor.offset];
                Ok(JsonValue { value, source, repairs: self.json_parser.reader.repairs.codes })
            }
            Err(ParseErrorKind::UnexpectedEof) => Err(TextCallError::Truncated),
            Err(ParseErrorKind::TooDeep | ParseErrorKind::TooManyValues) => Err(TextCallError::Limit),
            Err(_) => {
                // A word that ends the text may be the start of a literal, such as `Tr`.
                self.cursor.consume("$id");
                Err(self.get_syntax_error())
            }
        }
    }

    /// Returns the source text of the object at the cursor, so that the tool's parser sees what the model wrote.
    pub(super) fn parse_json_arguments(&mut self, repairs: &mut RepairSet) -> ParseResult<&'a str> {
        let source = self.parse_json_value()?.source;
        self.skip_extra_brace(repairs);
        Ok(source)
    }

    /// Parses one envelope or a list of them.
    pub(super) fn parse_envelopes(&mut self) -> ParseResult {
        if let Some(name) = find_envelope_name(self.cursor.get_remainder()) {
            self.last_name = name;
        }
        let JsonValue { value, source, mut repairs } = self.parse_json_value()?;
        self.skip_extra_brace(&mut repairs);
        // Serializing the arguments again would hide that `+49` lost its sign.
        if repairs.contains(RepairCode::NumberForm) {
            return Err(TextCallError::Syntax);
        }
        let envelopes = match value.get(CALL_LIST_KEY).unwrap_or(value) {
            Value::Array(items @ [_, ..]) => items,
            _ => &[value],
        };
        // Serializing would also hide that `user.id` or `None` had no quotes, which the tool's parser must know.
        let has_unquoted_word =
            repairs.contains(RepairCode::UnquotedValue) || repairs.contains(RepairCode::Literal);
        let source_root = has_unquoted_word
            .then(|| SourceMap::new(source, ExpectedRoot::Array, Limits::ARGUMENTS, self.arena).root.clone())
            .transpose()
            .map_err(|_| TextCallError::Syntax)?;
        for (index, envelope) in envelopes.iter().enumerate() {
            let (name, arguments) = match open_envelope(*envelope) {
                Some((name, Some(arguments))) => (name, arguments),
                // Without markup, `{"name": "pay"}` is ordinary data.
                Some((name, None)) if self.has_markup && envelope.members().len() == 1 => {
                    (name, Value::EMPTY_OBJECT)
                }
                _ => return Err(TextCallError::Syntax),
            };
            let json = arguments
                .as_str()
                .or_else(|| source.get(find_arguments_source(source_root?, index)?.get_range()))
                .unwrap_or_else(|| self.arena.alloc_str(&arguments.to_json()));
            self.last_name = name;
            self.add_call(Arguments::Json(json), repairs)?;
        }
        Ok(())
    }

    fn skip_extra_brace(&mut self, repairs: &mut RepairSet) {
        if self.cursor.consume(" }").is_some() {
            repairs.insert(RepairCode::ExtraBrace);
        }
    }
}

/// Whether `text` is one non-empty object with no prose around it.
pub fn is_single_object(text: &str, arena: &Bump) -> bool {
    locate_json(text, arena, ExpectedRoot::Any, Limits::ARGUMENTS).is_ok_and(|located| {
        !located.value.members().is_empty() && !located.repairs.contains(RepairCode::Prose)
    })
}

/// Whether the text at the cursor starts like an envelope, or a list of them, for one of `tool_names`.
pub(super) fn is_before_envelope(cursor: &mut Cursor, tool_names: &[&str]) -> bool {
    cursor.look_ahead(|cursor| {
        let Some(key) = cursor.consume(r#"([ ){ (")(')$name(")(') : "#).map(|captures| captures.name) else {
            return false;
        };
        let value = match cursor.consume(r#"(")(')$name"#) {
            Some(captures) => Value::String(captures.name),
            None => Value::EMPTY_OBJECT,
        };
        match EnvelopeMember::classify(key, value) {
            Some(EnvelopeMember::Name(name)) => is_tool_name(name, tool_names),
            Some(EnvelopeMember::Type(block_type)) => is_tool_call_type(block_type),
            member => member.is_some() || key == CALL_LIST_KEY,
        }
    })
}

/// Returns the name and the arguments, unless `envelope` has a member that could change their meaning.
fn open_envelope(envelope: Value<'_>) -> Option<(&str, Option<Value<'_>>)> {
    let (mut name, mut arguments) = (None, None);
    for &(key, value) in envelope.members() {
        match EnvelopeMember::classify(key, value)? {
            EnvelopeMember::NestedCall if name.is_none() && arguments.is_none() => {
                let inner = open_envelope(value)?;
                (name, arguments) = (Some(inner.0), inner.1);
            }
            EnvelopeMember::Name(text) if name.is_none() => name = Some(text),
            EnvelopeMember::Type(block_type) if is_tool_call_type(block_type) => {}
            EnvelopeMember::CallId => {}
            EnvelopeMember::Arguments if arguments.is_none() => arguments = Some(value),
            _ => return None,
        }
    }
    Some((name?, arguments))
}

/// Returns the arguments of the envelope at `index` in `root`, which is one envelope or a list of them.
fn find_arguments_source(root: SourceValue<'_>, index: usize) -> Option<SourceValue<'_>> {
    let list = root.get_child(PathSegment::Key(CALL_LIST_KEY)).unwrap_or(root);
    let is_nested_call = |key: &str| {
        matches!(EnvelopeMember::classify(key, Value::EMPTY_OBJECT), Some(EnvelopeMember::NestedCall))
    };
    let is_arguments = |key: &str| {
        matches!(EnvelopeMember::classify(key, Value::EMPTY_OBJECT), Some(EnvelopeMember::Arguments))
    };
    let envelope = list.get_child(PathSegment::Index(index)).unwrap_or(list);
    std::iter::successors(Some(envelope), |envelope| envelope.find_member(&is_nested_call))
        .find_map(|envelope| envelope.find_member(&is_arguments))
}

/// Finds `"name": "pay", "arguments"` without parsing, to attribute an error to its tool. A tool definition has its
/// description in between, so it does not match.
fn find_envelope_name(text: &str) -> Option<&str> {
    let head = &text[..text.floor_char_boundary(NAME_SEARCH_BYTES)];
    let strings: Vec<_> = head.split(['"', '\'']).skip(1).step_by(2).collect();
    strings.array_windows().find_map(|[key, name, next_key]| {
        match [key, next_key].map(|key| EnvelopeMember::classify(key, Value::String(name))) {
            [Some(EnvelopeMember::Name(name)), Some(EnvelopeMember::Arguments)] => Some(name),
            _ => None,
        }
    })
}
