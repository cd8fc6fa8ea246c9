//! Converts a schema to a wire schema that a provider accepts, and to the plan that reverses the conversion.
//!
//! `root` tries progressively smaller attempts. In each, `lower` descends through the schema: it expands a
//! value's subschemas into `alternatives`, groups those into `variants` of one JSON type, and writes each.

mod alternatives;
mod array_shape;
mod attempt;
mod change;
mod codes;
mod constraints;
mod context;
mod definitions;
mod descriptions;
mod json_text;
mod lower;
mod lowered;
mod object_builder;
mod object_shape;
mod passthrough;
mod position;
mod root;
mod variants;

pub use change::{Change, ChangeCode};
pub(crate) use codes::declare_codes;
pub use context::ConvertOptions;
pub use lower::ConvertedSchema;
pub use passthrough::write_standard_schema;
pub use root::convert_schema;
