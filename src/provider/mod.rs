//! What each provider accepts: schema keywords, limits, legal names and definition envelopes.

mod budgets;
mod envelope;
mod formats;
mod names;
mod rules;
pub mod table;
mod target;

pub use budgets::{RequestBudget, SchemaBudget};
pub use envelope::{
    Declaration, ParsedDeclaration, describe_envelope, parse_definitions, write_output_format,
    write_tools_field,
};
pub use formats::has_format_pattern;
pub use names::NameRule;
pub use rules::{
    AdditionalPropertiesSupport, MetaKeywordSupport, NullSupport, ReferenceSupport, Rules, ToleratedKeywords,
    UnionSiblings,
};
pub use target::{Provider, Target};
