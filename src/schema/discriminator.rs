//! Discriminators: properties whose `enum` or `const` identifies a branch of a union.

use super::{Graph, Node, NodeId};
use crate::budget;
use crate::json::Value;

/// A property that every branch of a union restricts to an enum, though not all to the same one.
pub struct Discriminator<'a> {
    pub key: &'a str,
    /// The values of all branches, in branch order.
    pub values: Vec<Value<'a>>,
}

impl<'a> Graph<'a> {
    /// Returns the `enum` or `const` values of the schema `property`, following references.
    #[inline]
    pub(super) fn get_discriminator_values(&self, property: NodeId) -> Option<&'a [Value<'a>]> {
        self[self.resolve_alias(property)].enum_values
    }

    /// Returns the values to which a branch restricts its property `key`. `branch` yields the nodes that
    /// apply together, and the first that restricts the property is used.
    pub fn find_discriminator_values<'g>(
        &'g self,
        branch: impl IntoIterator<Item = &'g Node<'a>>,
        key: &str,
    ) -> Option<&'a [Value<'a>]> {
        branch.into_iter().find_map(|node| self.get_discriminator_values(node.get_property(key, 0)?))
    }

    /// Returns the discriminators of `branches`, in the property order of the first branch.
    pub fn find_discriminators(&self, branches: &[NodeId]) -> impl Iterator<Item = Discriminator<'a>> {
        let branches: Vec<_> = branches
            .iter()
            .take_while(|_| budget::try_consume(64))
            .map(|id| self.get_conjuncts(*id))
            .collect();
        let first_branch = branches.first().cloned().unwrap_or_default();
        first_branch.into_iter().flat_map(Node::get_properties).filter_map(move |(key, property)| {
            let first_values = self.get_discriminator_values(property)?;
            let values_by_branch: Vec<_> = branches
                .iter()
                .map(|branch| self.find_discriminator_values(branch.iter().copied(), key))
                .collect::<Option<_>>()?;
            let differs = values_by_branch.iter().any(|values| *values != first_values);
            differs.then(|| Discriminator { key, values: values_by_branch.concat() })
        })
    }
}

/// Whether `value` selects the branch whose discriminator has `branch_values`. Letter case is ignored, and
/// a string also matches the value that it is the JSON text of.
pub fn matches_discriminator(value: &Value, branch_values: &[Value]) -> bool {
    branch_values.iter().any(|expected| match (value.as_str(), expected.as_str()) {
        (Some(text), None) => text == expected.to_json(),
        (None, Some(text)) => text == value.to_json(),
        _ => equals_ignoring_case(value, expected),
    })
}

/// Compares two strings case-insensitively, and any other values exactly.
pub fn equals_ignoring_case(left: &Value, right: &Value) -> bool {
    fn fold_case(text: &str) -> impl Iterator<Item = char> {
        text.chars().flat_map(char::to_lowercase).take_while(|_| budget::try_consume(1))
    }
    match (left, right) {
        (Value::String(left), Value::String(right)) if left.len().abs_diff(right.len()) > right.len() => {
            false
        }
        (Value::String(left), Value::String(right)) if left.is_ascii() || right.is_ascii() => {
            left.eq_ignore_ascii_case(right)
        }
        (Value::String(left), Value::String(right)) => {
            fold_case(left).eq(fold_case(right)) && !budget::is_exhausted()
        }
        _ => left == right,
    }
}
