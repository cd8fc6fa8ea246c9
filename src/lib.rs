//! Schema conversion, repair and validation for language model tool calls.
//!
//! From one JSON Schema, toolgate produces a tool definition that the provider accepts, and parses the
//! model's arguments into a valid value. Invalid arguments produce short feedback for the model's retry.
//!
//! ```
//! use serde_json::json;
//! use toolgate::{Finish, Options, Provider, Target, Tool, Toolkit};
//!
//! let schema = json!({
//!     "type": "object",
//!     "properties": { "quantity": { "type": "integer", "minimum": 1 }, "note": { "type": "string" } },
//!     "required": ["quantity"]
//! });
//! let refund = Tool::new("refund", &schema, Options::default())?.with_description("Refund an order.");
//! let kit = Toolkit::new(&[refund], Target::new(Provider::Openai, None))?;
//! assert_eq!(kit.definitions()[0]["function"]["strict"], true);
//!
//! let call = kit.parse("refund", r#"{"quantity": "2", "note": null}"#, Finish::Normal).unwrap();
//! assert_eq!(call.value, json!({ "quantity": 2 }));
//!
//! let failure = kit.parse("refund", r#"{"quantity": 0}"#, Finish::Normal).unwrap_err();
//! assert!(failure.feedback.ends_with("quantity: expected an integer of at least 1, got 0"));
//! # Ok::<(), toolgate::SchemaError>(())
//! ```

// Items that only `bindings` uses are unused in a native build. The wasm build reports dead code.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, unused_imports))]

mod api;
#[cfg(target_arch = "wasm32")]
mod bindings;
mod budget;
mod codec;
mod convert;
mod diagnostics;
mod finish_reason;
mod json;
mod lint;
mod normalize;
mod provider;
mod schema;
mod stream;
mod string_enum;
mod text;
mod text_calls;
mod tool;

pub use {
    api::{Accepted, Issue, Refused, Remark, Repair, Tool, Toolkit, lint, parse_json},
    diagnostics::Reason,
    finish_reason::Finish,
    normalize::UnknownKeys,
    provider::{Provider, Target},
    schema::{FormatMode, SchemaError},
    tool::Options,
};

/// Internals for this repository's tests and fuzz targets. Not a stable API.
#[doc(hidden)]
pub mod internals {
    pub use crate::json::{Limits, parse_strict_json, parse_trusted_json};
    pub use crate::schema::{Applicator, Graph, Node, NodeId, Schema, Types};
    pub use crate::stream::{ChangeKind, Stream};
    pub use crate::text_calls::{Arguments, Scanner, find_text_calls};
    pub use crate::tool::ArgumentParser;
}
