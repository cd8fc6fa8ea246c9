//! Copy-on-write edits of arrays and objects.

use bumpalo::Bump;

use crate::json::{Member, Value};

/// The change to one member of an object.
pub(super) enum Edit<'a> {
    Keep,
    Replace(Value<'a>),
    Remove,
}

impl<'a> From<Option<Value<'a>>> for Edit<'a> {
    fn from(changed: Option<Value<'a>>) -> Self {
        changed.map_or(Self::Keep, Self::Replace)
    }
}

/// Returns the members after applying `edit` to each, or `None` if none changed.
#[inline]
pub(super) fn edit_members<'a>(
    members: &'a [Member<'a>],
    arena: &'a Bump,
    mut edit: impl FnMut(usize, &'a Member<'a>) -> Edit<'a>,
) -> Option<bumpalo::collections::Vec<'a, Member<'a>>> {
    let mut edited = None;
    for (index, member) in members.iter().enumerate() {
        let kept = match edit(index, member) {
            Edit::Keep if edited.is_none() => continue,
            Edit::Keep => Some(*member),
            Edit::Replace(value) => Some((member.0, value)),
            Edit::Remove => None,
        };
        let copy = edited.get_or_insert_with(|| {
            let mut copy = bumpalo::collections::Vec::with_capacity_in(members.len(), arena);
            copy.extend_from_slice(&members[..index]);
            copy
        });
        copy.extend(kept);
    }
    edited
}

/// Returns the array after applying `edit` to each item, or `None` if none changed.
#[inline]
pub(super) fn edit_items<'a>(
    items: &'a [Value<'a>],
    arena: &'a Bump,
    mut edit: impl FnMut(usize, &'a Value<'a>) -> Option<Value<'a>>,
) -> Option<Value<'a>> {
    let mut edited = None;
    for (index, item) in items.iter().enumerate() {
        if let Some(value) = edit(index, item) {
            edited.get_or_insert_with(|| arena.alloc_slice_copy(items))[index] = value;
        }
    }
    edited.map(|items| Value::Array(items))
}
