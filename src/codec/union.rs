//! Selects the branch of an encoded union that a value belongs to.

use super::encoding::{Branch, Encoding, Field, NullMapping, ObjectEncoding, Side};
use crate::budget;
use crate::json::Value;
use crate::schema::matches_discriminator;

/// A wrong discriminator outweighs any number of missing or unknown properties.
const DISCRIMINATOR_PENALTY: usize = 1 << 16;

/// Returns the encoding of the branch that is closest to `value`, among those that allow its type on `side`.
pub fn select_branch<'a>(branches: &[Branch<'a>], side: Side, value: &Value) -> Option<Encoding<'a>> {
    let get_types =
        |branch: &Branch| if side == Side::Wire { branch.wire_types } else { branch.original_types };
    let compute_distance = |encoding: &Encoding| match encoding {
        Encoding::Object(object) if budget::try_consume(object.fields.len()) => {
            compute_object_distance(object, side, value)
        }
        Encoding::StringEnum(members) if side == Side::Original => {
            usize::from(members.iter().all(|(_, member)| member != value))
        }
        _ => 0,
    };
    branches
        .iter()
        .filter(|branch| get_types(branch).allows_value(value))
        .map(|branch| branch.encoding)
        .min_by_key(compute_distance)
}

/// Counts the mismatches between `value` and `object`. Conversion keeps objects as separate branches only
/// if every value of one has a nonzero distance from all the others.
fn compute_object_distance(object: &ObjectEncoding, side: Side, value: &Value) -> usize {
    let is_mandatory = |field: &Field| field.is_required && field.null_mapping == NullMapping::None;
    let mut distance = object.fields.iter().filter(|field| is_mandatory(field)).count();
    for (index, (key, member)) in value.members().iter().enumerate() {
        match object.find_field(side, key, index) {
            Some(field) => {
                distance -= usize::from(is_mandatory(field));
                let expected = field.discriminator_values;
                if !expected.is_empty() && !matches_discriminator(member, expected) {
                    distance += DISCRIMINATOR_PENALTY;
                }
            }
            None => distance += usize::from(!object.is_open && !object.has_synthetic_field(key)),
        }
    }
    distance
}
