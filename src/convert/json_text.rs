//! The fallback for a value that a dialect cannot describe: a string that contains its JSON text.

use super::alternatives::{Disjunction, allows_any_value};
use super::change::ChangeCode;
use super::context::Context;
use super::descriptions::EmbeddedStyle;
use super::lowered::LoweredSchema;
use super::passthrough::emit_disjunction;
use crate::codec::Encoding;
use crate::json::{Path, Value};
use crate::schema::{EmitStyle, Emitter, NodeId, Types};

/// Why a value must be encoded as JSON text.
#[derive(Clone, Copy)]
pub(super) enum JsonTextReason {
    FreeForm,
    NoProperties,
    UnionsUnsupported,
    AmbiguousBranches,
    Recursive,
    TooDeep,
    TooLarge,
}

impl JsonTextReason {
    fn as_str(self) -> &'static str {
        match self {
            Self::FreeForm => "it is free-form",
            Self::NoProperties => "it has no properties",
            Self::UnionsUnsupported => "unions are not supported",
            Self::AmbiguousBranches => "its branches would be ambiguous after conversion",
            Self::Recursive => "it is recursive",
            Self::TooDeep => "it is nested too deeply or the schema is too large",
            Self::TooLarge => "the schema is too large",
        }
    }
}

/// A result that is structured, or the reason to fall back to JSON text.
pub(super) type Structured<T> = Result<T, JsonTextReason>;

/// A string schema for the JSON text of a value of `types`, with the original `schema` in its description.
pub(super) fn lower_to_json_text<'a>(
    context: &mut Context<'_, 'a>,
    schema: &Disjunction,
    types: Types,
    reason: JsonTextReason,
    path: Path<'a>,
) -> LoweredSchema<'a> {
    let graph = context.get_graph();
    context.record_change(path, ChangeCode::JsonText, reason.as_str());
    let mut lowered =
        LoweredSchema::from_types(Types::STRING, Encoding::JsonText(types), context.get_arena());
    let is_type_only = |id: &NodeId| graph[graph.resolve_alias(*id)].is_type_only();
    lowered.sentences.push(match types {
        Types::ALL if allows_any_value(graph, schema) => "Any JSON value, written as JSON text.",
        Types::OBJECT
            if schema.iter().flat_map(|conjunction| &conjunction.unconditional).all(is_type_only) =>
        {
            "A JSON object, written as JSON text."
        }
        Types::NONE => "No value is allowed here.",
        _ => format_schema_sentence(context, "JSON text of a value that fits this JSON Schema: ", schema),
    });
    lowered
}

/// Formats `prefix` followed by `schema` as JSON.
pub(super) fn format_schema_sentence<'a>(
    context: &Context<'_, 'a>,
    prefix: &str,
    schema: &Disjunction,
) -> &'a str {
    let arena = context.get_arena();
    let style = EmbeddedStyle { omits_format_patterns: context.omits_format_patterns() };
    let mut emitter = Emitter::new(context.get_graph(), arena, style);
    let mut keywords = emit_disjunction(&mut emitter, schema, arena);
    keywords.retain(|member| !style.keeps_annotation(member.0));
    keywords.extend(emitter.emit_definitions());
    arena.alloc_str(&format!("{prefix}{}", Value::Object(&keywords)))
}
