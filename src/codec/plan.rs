//! The encoding of a whole schema, and the operations on it.

use bumpalo::Bump;

use super::decode::Decoder;
use super::encode::Encoder;
use super::encoding::{Encoding, Side};
use super::wire_path;
use crate::diagnostics::{Failure, WireLocation};
use crate::json::{Path, PathSegment, Value};
use crate::normalize::ParseState;

#[derive(Clone, Copy, Debug, Default)]
pub struct Plan<'a> {
    pub root: Encoding<'a>,
    /// The encodings of the wire schema's `$defs`.
    pub shared: &'a [Encoding<'a>],
}

impl<'a> Plan<'a> {
    pub fn is_identity(&self) -> bool {
        matches!(self.root, Encoding::Identity)
    }

    /// Whether the root of the wire schema declares the property `key`.
    pub fn has_wire_property(&self, key: &str) -> bool {
        matches!(self.root, Encoding::Object(object) if object.find_field(Side::Wire, key, 0).is_some())
    }

    /// Encodes `value` for the wire schema. A part that does not match the original schema is unchanged.
    pub fn encode(&self, value: Value<'a>, arena: &'a Bump) -> Value<'a> {
        Encoder::new(self.shared, arena).encode_value(self.root, value)
    }

    /// Replaces the value in `state` with its decoded equivalent, and records any repairs.
    pub fn decode(&self, state: &mut ParseState<'a>) -> Result<(), Failure<'a>> {
        let wire_value = state.value;
        let value = Decoder::new(self.shared, state).decode_value(self.root, wire_value, Path::ROOT)?;
        if value != wire_value {
            state.replace_value(value);
        }
        Ok(())
    }

    /// Maps `path` in the decoded `value` to the corresponding path in the model's output.
    pub fn map_to_wire_path(&self, value: Value<'a>, path: &[PathSegment<'a>]) -> WireLocation<'a> {
        wire_path::map_path(self.root, self.shared, value, path)
    }
}
