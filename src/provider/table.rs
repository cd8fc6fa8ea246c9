//! The provider table, which both conversion and `lint` read. Where a provider's documentation, SDK and
//! error reports disagree, a row follows the strictest.

use super::budgets::{RequestBudget, SchemaBudget, UNLIMITED};
use super::formats::COMMON_FORMATS;
use super::names::NameRule;
use super::rules::*;
use crate::schema::Types;

const HYPHENATED_NAME: NameRule = NameRule { max_length: 64, extra_characters: "-", letter_first: false };
const IDENTIFIER: NameRule = NameRule { max_length: 64, extra_characters: "", letter_first: true };

const BOUNDS_AND_STRINGS: &[&str] =
    &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "pattern", "format"];
const SCALARS: Types = Types::STRING.union(Types::NUMBER).union(Types::BOOLEAN).union(Types::NULL);

/// Standard JSON Schema, without provider restrictions.
pub const STANDARD: Rules = Rules {
    max_tools: UNLIMITED,
    tool_names: NameRule { max_length: 128, extra_characters: "-.", letter_first: false },
    requires_tool_description: false,
    requires_schema: true,
    all_strict_or_none: false,
    root_property_names: None,
    nested_property_names: None,
    allows_any_root: false,
    allows_root_combinators: true,
    requires_root_properties: false,
    requires_one_property: false,
    requires_property_description: false,
    requires_array_items: false,
    is_draft_7: false,
    patterns: PatternSupport::Any,
    meta_keywords: MetaKeywordSupport::Any,
    allows_boolean_properties: true,
    may_drop_keywords: false,
    allows_any_keyword: true,
    assertions: &[],
    formats: &[],
    max_min_items: UNLIMITED,
    max_repetitions: UNLIMITED,
    max_magnitude: f64::INFINITY,
    tolerated_keywords: ToleratedKeywords::All,
    dropped_keywords: &[],
    is_openapi: false,
    requires_declared_names: false,
    requires_all_properties: false,
    additional_properties: AdditionalPropertiesSupport::Any,
    allows_empty_objects: true,
    null: NullSupport::BranchOrType,
    allows_unions: true,
    allows_prefix_items: true,
    union_siblings: UnionSiblings::Any,
    references: ReferenceSupport::Any,
    requires_plain_references: false,
    enum_types: Types::ALL,
    allows_empty_enum_member: true,
    allows_enum_with_type_array: true,
    schema_budget: SchemaBudget::UNLIMITED,
    request_budget: None,
};

pub const MCP: Rules =
    Rules { meta_keywords: MetaKeywordSupport::LatestDraft, allows_boolean_properties: false, ..STANDARD };

pub const OPENAI: Rules = Rules {
    max_tools: 128,
    tool_names: HYPHENATED_NAME,
    requires_schema: false,
    allows_root_combinators: false,
    requires_root_properties: true,
    requires_array_items: true,
    patterns: PatternSupport::NoUnicodeClasses,
    ..STANDARD
};

pub const OPENAI_STRICT: Rules = Rules {
    patterns: PatternSupport::Regular,
    allows_any_keyword: false,
    requires_declared_names: true,
    assertions: &[
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "pattern",
        "format",
        "minItems",
        "maxItems",
    ],
    formats: COMMON_FORMATS,
    // `maxLength` is not emitted, because constrained decoding would end a longer string early without an error.
    tolerated_keywords: ToleratedKeywords::Only(&[
        "const",
        "minLength",
        "maxLength",
        "default",
        "title",
        "examples",
        "readOnly",
        "writeOnly",
        "$comment",
        "$schema",
        "$id",
    ]),
    allows_prefix_items: false,
    requires_all_properties: true,
    additional_properties: AdditionalPropertiesSupport::MustBeFalse,
    requires_plain_references: true,
    enum_types: SCALARS,
    schema_budget: SchemaBudget {
        depth: 10,
        properties: 5000,
        enum_members: 1000,
        characters: 120_000,
        long_enum_characters: 15_000,
        ..SchemaBudget::UNLIMITED
    },
    ..OPENAI
};

pub const RESPONSES: Rules = Rules { max_tools: UNLIMITED, ..OPENAI };

pub const RESPONSES_STRICT: Rules = Rules { max_tools: UNLIMITED, ..OPENAI_STRICT };

pub const MISTRAL: Rules = Rules {
    requires_schema: true,
    is_draft_7: true,
    meta_keywords: MetaKeywordSupport::Unsupported,
    ..OPENAI
};

pub const MISTRAL_STRICT: Rules =
    Rules { requires_schema: true, meta_keywords: MetaKeywordSupport::Unsupported, ..OPENAI_STRICT };

pub const DEEPSEEK_STRICT: Rules = Rules {
    all_strict_or_none: true,
    assertions: BOUNDS_AND_STRINGS,
    tolerated_keywords: ToleratedKeywords::Only(&["title"]),
    formats: &["email", "hostname", "ipv4", "ipv6", "uuid"],
    allows_empty_objects: false,
    null: NullSupport::Branch,
    references: ReferenceSupport::Unsupported,
    schema_budget: SchemaBudget::UNLIMITED,
    ..OPENAI_STRICT
};

pub const ANTHROPIC: Rules = Rules {
    tool_names: NameRule { max_length: 128, ..HYPHENATED_NAME },
    root_property_names: Some(NameRule { extra_characters: "-.", ..HYPHENATED_NAME }),
    allows_root_combinators: false,
    ..STANDARD
};

pub const ANTHROPIC_STRICT: Rules = Rules {
    requires_array_items: true,
    patterns: PatternSupport::Simple,
    allows_any_keyword: false,
    requires_declared_names: true,
    assertions: &["pattern", "format", "minItems"],
    formats: &["email", "hostname", "ipv4", "ipv6", "uuid", "date-time", "date", "time", "duration", "uri"],
    max_min_items: 1,
    tolerated_keywords: ToleratedKeywords::Only(&[
        "const", "allOf", "default", "title", "examples", "$comment", "$schema",
    ]),
    additional_properties: AdditionalPropertiesSupport::MustBeFalse,
    allows_prefix_items: false,
    union_siblings: UnionSiblings::NonStructural,
    references: ReferenceSupport::Acyclic,
    enum_types: SCALARS,
    allows_enum_with_type_array: false,
    request_budget: Some(RequestBudget { tools: 20, optional_properties: 24, unions: 16 }),
    ..ANTHROPIC
};

pub const BEDROCK: Rules =
    Rules { tool_names: HYPHENATED_NAME, requires_tool_description: true, ..ANTHROPIC };

pub const BEDROCK_STRICT: Rules =
    Rules { tool_names: HYPHENATED_NAME, requires_tool_description: true, ..ANTHROPIC_STRICT };

/// Gemini's `parametersJsonSchema` and `responseJsonSchema`.
pub const GEMINI: Rules = Rules {
    max_tools: 512,
    tool_names: NameRule { max_length: 128, extra_characters: "-.:", letter_first: true },
    requires_schema: false,
    root_property_names: Some(IDENTIFIER),
    allows_root_combinators: false,
    requires_array_items: true,
    allows_any_keyword: false,
    requires_declared_names: true,
    assertions: &["minimum", "maximum", "minItems", "maxItems", "format"],
    formats: &["date-time", "date", "time"],
    null: NullSupport::Branch,
    references: ReferenceSupport::OptionalCycles,
    requires_plain_references: true,
    enum_types: Types::STRING.union(Types::NUMBER),
    allows_empty_enum_member: false,
    schema_budget: SchemaBudget { max_items: 960, ..SchemaBudget::UNLIMITED },
    ..STANDARD
};

/// Gemini's `parameters` field. Conversion never emits it, because it is less expressive.
pub const GEMINI_PARAMETERS: Rules = Rules {
    requires_one_property: true,
    assertions: &[
        "minimum",
        "maximum",
        "minLength",
        "maxLength",
        "pattern",
        "format",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
    ],
    formats: &["date-time", "enum", "int32", "int64", "float", "double"],
    tolerated_keywords: ToleratedKeywords::Only(&[
        "nullable",
        "default",
        "title",
        "example",
        "propertyOrdering",
    ]),
    is_openapi: true,
    additional_properties: AdditionalPropertiesSupport::Unsupported,
    allows_empty_objects: false,
    allows_prefix_items: false,
    union_siblings: UnionSiblings::None,
    references: ReferenceSupport::Unsupported,
    enum_types: Types::STRING,
    ..GEMINI
};

/// The subset that every model behind an OpenAI-compatible proxy accepts.
pub const OPENAI_COMPATIBLE: Rules = Rules {
    tool_names: IDENTIFIER,
    requires_tool_description: true,
    root_property_names: Some(IDENTIFIER),
    nested_property_names: Some(IDENTIFIER),
    requires_one_property: true,
    allows_any_keyword: false,
    requires_declared_names: true,
    tolerated_keywords: ToleratedKeywords::Only(&[]),
    additional_properties: AdditionalPropertiesSupport::Unsupported,
    allows_empty_objects: false,
    null: NullSupport::Unsupported,
    allows_unions: false,
    allows_prefix_items: false,
    references: ReferenceSupport::Unsupported,
    enum_types: Types::STRING,
    allows_empty_enum_member: false,
    ..OPENAI
};

/// For a proxy that forwards `strict`: adds only what OpenAI's strict mode requires.
pub const OPENAI_COMPATIBLE_STRICT: Rules = Rules {
    requires_all_properties: true,
    additional_properties: AdditionalPropertiesSupport::MustBeFalse,
    null: NullSupport::Branch,
    allows_unions: true,
    schema_budget: OPENAI_STRICT.schema_budget,
    ..OPENAI_COMPATIBLE
};

pub const WORKERS_AI: Rules = Rules { requires_property_description: true, ..OPENAI_COMPATIBLE };

/// Tools for an unknown server. Nothing that a server may accept is removed or added.
pub const GENERIC: Rules = Rules {
    tool_names: HYPHENATED_NAME,
    requires_schema: false,
    allows_root_combinators: false,
    may_drop_keywords: true,
    ..STANDARD
};

/// Structured output for an unknown server, which may compile the schema without showing it to the model.
pub const GENERIC_OUTPUT: Rules = Rules { allows_any_root: true, may_drop_keywords: false, ..GENERIC };

/// What the self-hosted servers share. They ignore unknown keywords, but miscompile or drop some applicators.
const SELF_HOSTED: Rules = Rules { requires_schema: false, allows_any_keyword: false, ..STANDARD };

/// The subset that llama.cpp's `json-schema-to-grammar.cpp` compiles. It rejects a grammar from 2,000
/// repetitions, in which an array item counts more than once, and reads an integer's bounds as 64 bits.
pub const LLAMA_CPP: Rules = Rules {
    patterns: PatternSupport::Grammar,
    allows_boolean_properties: false,
    assertions: &[
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "minLength",
        "maxLength",
        "pattern",
        "format",
        "minItems",
        "maxItems",
    ],
    formats: &["uuid", "date-time", "date", "time"],
    max_min_items: 1000,
    max_repetitions: 1000,
    max_magnitude: 1e18,
    // It makes every prefix item required, and ignores them all if `items` is present.
    allows_prefix_items: false,
    ..SELF_HOSTED
};

/// The subset that vLLM's default backend, xgrammar, compiles.
pub const VLLM: Rules = Rules {
    patterns: PatternSupport::Regular,
    assertions: LLAMA_CPP.assertions,
    formats: ANTHROPIC_STRICT.formats,
    max_magnitude: 1e18,
    ..SELF_HOSTED
};

/// Ollama parses a tool's schema into a Go struct that has only `type`, `description`, `enum`, `anyOf`,
/// `items`, `properties` and `required`.
pub const OLLAMA: Rules = Rules {
    allows_boolean_properties: false,
    dropped_keywords: &[
        "$ref",
        "oneOf",
        "allOf",
        "const",
        "prefixItems",
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minLength",
        "maxLength",
        "pattern",
        "format",
        "minItems",
        "maxItems",
        "uniqueItems",
    ],
    additional_properties: AdditionalPropertiesSupport::Unsupported,
    allows_prefix_items: false,
    references: ReferenceSupport::Unsupported,
    ..SELF_HOSTED
};
