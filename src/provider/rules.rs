//! The columns of the provider table. Its rows are in [`super::table`].

use super::budgets::{RequestBudget, SchemaBudget};
use super::names::NameRule;
use crate::json::Value;
use crate::schema::{Pattern, Types};

/// What one provider accepts in one mode.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub max_tools: usize,
    pub tool_names: NameRule,
    pub requires_tool_description: bool,
    /// A tool must have a schema even if it has no arguments.
    pub requires_schema: bool,
    /// If one tool is strict, the provider rejects any tool that is not.
    pub all_strict_or_none: bool,
    pub root_property_names: Option<NameRule>,
    pub nested_property_names: Option<NameRule>,
    /// The root may be any schema, and need not describe an object.
    pub allows_any_root: bool,
    /// The root may have `anyOf`, `oneOf`, `allOf`, `not`, `enum` or `const` alongside `type: "object"`.
    pub allows_root_combinators: bool,
    /// The root must have the `properties` keyword, which may be empty.
    pub requires_root_properties: bool,
    /// Every object, including the root, must declare at least one property.
    pub requires_one_property: bool,
    pub requires_property_description: bool,
    pub requires_array_items: bool,
    /// The provider validates schemas as draft 7 rather than 2020-12.
    pub is_draft_7: bool,
    pub patterns: PatternSupport,
    pub meta_keywords: MetaKeywordSupport,
    /// A property's schema may be `true` or `false`.
    pub allows_boolean_properties: bool,
    /// The server may be one that silently drops keywords, such as Ollama. References are inlined, `oneOf`
    /// becomes `anyOf`, and assertions are repeated in the description.
    pub may_drop_keywords: bool,

    /// Every keyword is accepted, so the fields below have the values of standard JSON Schema.
    pub allows_any_keyword: bool,
    /// The supported assertions, besides `type`, `required` and `enum`.
    pub assertions: &'static [&'static str],
    pub formats: &'static [&'static str],
    pub max_min_items: usize,
    /// The limit on a bound for a length or an item count, which a grammar expresses by repetition.
    pub max_repetitions: usize,
    /// The limit on the absolute value of a bound for a number.
    pub max_magnitude: f64,
    pub tolerated_keywords: ToleratedKeywords,
    /// Keywords that the server accepts, but removes before the model reads the schema.
    pub dropped_keywords: &'static [&'static str],
    /// The schema is Gemini's `Schema` message, which is modelled on OpenAPI 3.0.
    pub is_openapi: bool,
    /// Every name in `required` must be listed in `properties`.
    pub requires_declared_names: bool,
    /// Every property must be listed in `required`.
    pub requires_all_properties: bool,
    pub additional_properties: AdditionalPropertiesSupport,
    /// An object below the root may declare no properties.
    pub allows_empty_objects: bool,
    pub null: NullSupport,
    pub allows_unions: bool,
    pub allows_prefix_items: bool,
    pub union_siblings: UnionSiblings,
    pub references: ReferenceSupport,
    /// `$ref` may have no sibling keywords, and must point to the root or to one of its definitions.
    pub requires_plain_references: bool,
    pub enum_types: Types,
    pub allows_empty_enum_member: bool,
    pub allows_enum_with_type_array: bool,
    pub schema_budget: SchemaBudget,
    pub request_budget: Option<RequestBudget>,
}

/// Which values of `$schema` and `$id` are accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetaKeywordSupport {
    Any,
    /// `$schema` must be the URI of draft 2020-12.
    LatestDraft,
    Unsupported,
}

/// Keywords that conversion never emits, but that a hand-written schema may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToleratedKeywords {
    /// The provider ignores unknown keywords.
    All,
    Only(&'static [&'static str]),
}

/// Which sibling keywords `anyOf` may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnionSiblings {
    Any,
    /// Any except `type` and `properties`.
    NonStructural,
    None,
}

/// Which values `additionalProperties` may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdditionalPropertiesSupport {
    Any,
    MustBeFalse,
    Unsupported,
}

/// How a schema can allow null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NullSupport {
    Unsupported,
    /// As a branch of `anyOf`.
    Branch,
    /// As a branch of `anyOf`, or in a `type` array.
    BranchOrType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceSupport {
    Unsupported,
    Acyclic,
    /// A cycle must pass through an optional property.
    OptionalCycles,
    Any,
}

/// The supported regular expression syntax. Each variant adds restrictions to the previous one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PatternSupport {
    Any,
    NoUnicodeClasses,
    /// No lookaround, backreferences or inline flags.
    Regular,
    /// No `\b` or large repetition counts.
    Simple,
    /// Anchored at both ends, with no escapes except those of operators outside a character class.
    Grammar,
}

impl PatternSupport {
    const MAX_SIMPLE_REPEAT: usize = 100;

    pub fn allows_pattern(self, pattern: &Pattern) -> bool {
        self.find_unsupported_feature(pattern).is_none()
    }

    /// Describes the first feature of `pattern` that is not supported.
    pub fn find_unsupported_feature(self, pattern: &Pattern) -> Option<&'static str> {
        let is_anchored = pattern.source.starts_with('^') && pattern.source.ends_with('$');
        let features = [
            (Self::NoUnicodeClasses, pattern.has_unicode_class, "a Unicode class such as \\p{L}"),
            (Self::Regular, pattern.has_lookaround, "lookahead or lookbehind"),
            (Self::Regular, pattern.has_backreference, "a backreference"),
            (Self::Regular, pattern.has_extension, "inline flags, atomic groups or possessive repeats"),
            (Self::Simple, pattern.has_word_boundary, "\\b"),
            (Self::Simple, pattern.max_repeat_count > Self::MAX_SIMPLE_REPEAT, "a count above 100"),
            (Self::Grammar, !is_anchored, "an unanchored start or end"),
            (Self::Grammar, has_non_operator_escape(pattern.source), "an escape such as \\d"),
        ];
        features.into_iter().find_map(|(level, is_used, name)| (is_used && self >= level).then_some(name))
    }
}

/// Whether `source` has an escape in a character class, or one that does not make an operator literal.
fn has_non_operator_escape(source: &str) -> bool {
    let (mut characters, mut is_in_class) = (source.chars(), false);
    while let Some(character) = characters.next() {
        match character {
            '[' | ']' => is_in_class = character == '[',
            '\\' if is_in_class || !characters.next().is_some_and(|next| "^$.[]()|{}*+?".contains(next)) => {
                return true;
            }
            _ => {}
        }
    }
    false
}

impl Rules {
    /// Whether the assertion `keyword` is supported with `value`. A pattern must also pass [`Self::patterns`].
    pub fn supports_assertion(&self, keyword: &str, value: Value) -> bool {
        self.allows_any_keyword
            || self.assertions.contains(&keyword)
                && match keyword {
                    "format" => value.as_str().is_some_and(|format| self.formats.contains(&format)),
                    "minItems" => value.as_f64().is_some_and(|count| count <= self.max_min_items as f64),
                    _ => !self.exceeds_bound_limit(keyword, value),
                }
    }

    /// Whether `value` is too large a bound for the server to compile.
    pub fn exceeds_bound_limit(&self, keyword: &str, value: Value) -> bool {
        let limit = match keyword {
            "minLength" | "maxLength" | "minItems" | "maxItems" => self.max_repetitions as f64,
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => self.max_magnitude,
            _ => return false,
        };
        value.as_f64().is_some_and(|bound| bound.abs() > limit)
    }

    pub fn tolerates_keyword(&self, keyword: &str) -> bool {
        match self.tolerated_keywords {
            ToleratedKeywords::All => true,
            ToleratedKeywords::Only(keywords) => keywords.contains(&keyword),
        }
    }

    pub fn allows_enum_member(&self, member: &Value) -> bool {
        self.enum_types.allows_value(member) && (self.allows_empty_enum_member || member.as_str() != Some(""))
    }

    pub fn get_property_name_rule(&self, is_root: bool) -> Option<NameRule> {
        if is_root { self.root_property_names } else { self.nested_property_names }
    }
}
