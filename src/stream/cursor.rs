//! Tracks the position in the conversion plan for each open container, so that every value is emitted
//! directly at its path in the original schema. Complete values are decoded by the plan itself.

use super::patch::{Patch, Slot};
use super::pending::{PendingDecision, PendingObject};
use crate::budget;
use crate::codec::{
    Branch, ClearList, Encoding, Field, KeyTarget, NullMapping, ObjectEncoding, Plan, Side, VALUE,
    select_branch,
};
use crate::json::{Container, PathSegment, Value};
use crate::normalize::ParseState;
use crate::schema::Types;

#[derive(Default)]
pub(super) struct PlanCursor<'a> {
    shared: &'a [Encoding<'a>],
    frames: Vec<Frame<'a>>,
    /// Set by a key. In an array, it is computed when the item starts.
    next: Option<Destination<'a>>,
}

/// The slot of the next value, and how that value is encoded.
pub(super) struct Destination<'a> {
    pub slot: Slot,
    pub role: Role<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    Value(Encoding<'a>),
    /// A value for which null means absent.
    Optional(Encoding<'a>),
    /// `{ "key", "value" }`, which encodes one member of the object that the slot refers to.
    Pair(Encoding<'a>),
    /// An object of which only the member `value` is used.
    Wrapper(Encoding<'a>),
    /// An array of names, each of which is a null member of the object that the slot refers to.
    ClearList(ClearList<'a>),
    /// One of those names.
    ClearedName(ClearList<'a>),
}

/// An open container of the wire value. `children` is the slot that [`Patch::open`] returned.
enum Frame<'a> {
    Array {
        children: Slot,
        /// The last encoding applies to all remaining items.
        items: &'a [Encoding<'a>],
        count: usize,
    },
    ClearList {
        children: Slot,
        list: ClearList<'a>,
    },
    Pairs {
        children: Slot,
        value: Encoding<'a>,
    },
    /// `missing` lists the fields that decode to null unless they arrive.
    Fields {
        children: Slot,
        object: ObjectEncoding<'a>,
        count: usize,
        missing: Vec<usize>,
    },
    Wrapper {
        slot: Slot,
        inner: Encoding<'a>,
    },
}

impl Destination<'_> {
    const DISCARD: Self = Self { slot: Slot::Discard, role: Role::Value(Encoding::Identity) };
}

impl<'a> PlanCursor<'a> {
    pub fn new(plan: Plan<'a>, slot: Slot) -> Self {
        Self {
            shared: plan.shared,
            frames: Vec::new(),
            next: Some(Destination { slot, role: Role::Value(plan.root) }),
        }
    }

    pub fn estimate_bytes(&self) -> usize {
        let frames = self.frames.iter().map(|frame| match frame {
            Frame::Fields { missing, .. } => size_of::<usize>() * missing.capacity(),
            Frame::Wrapper { slot, .. } => slot.estimate_bytes(),
            _ => 0,
        });
        let next = self.next.as_ref().map_or(0, |next| next.slot.estimate_bytes());
        size_of::<Frame>() * self.frames.capacity() + frames.sum::<usize>() + next
    }

    pub fn take_next(&mut self) -> Destination<'a> {
        self.next.take().unwrap_or_else(|| match self.frames.last_mut() {
            Some(Frame::Array { children, items, count }) => {
                *count += 1;
                Destination {
                    slot: children.get_child(PathSegment::Index(*count - 1)),
                    role: Role::Value(Encoding::select_item(items, *count - 1)),
                }
            }
            Some(Frame::ClearList { children, list }) => {
                Destination { slot: children.clone(), role: Role::ClearedName(*list) }
            }
            Some(Frame::Pairs { children, value }) => {
                Destination { slot: children.clone(), role: Role::Pair(*value) }
            }
            _ => Destination::DISCARD,
        })
    }

    pub fn set_next(&mut self, next: Destination<'a>) {
        self.next = Some(next);
    }

    /// Returns the encoding that applies if the value at `destination` is a string.
    pub fn resolve_string_encoding(&self, destination: &Destination<'a>) -> Encoding<'a> {
        match destination.role {
            Role::Value(encoding) | Role::Optional(encoding) => self.resolve(encoding, Value::String("")),
            Role::ClearedName(list) => Encoding::StringEnum(list.names),
            _ => Encoding::Identity,
        }
    }

    /// Decodes and emits a complete value. A value that cannot be decoded is emitted unchanged.
    pub fn emit_value(&mut self, value: Value, patch: &mut Patch) {
        let Destination { slot, role } = self.take_next();
        match role {
            Role::Optional(_) if value.is_null() => {}
            Role::Value(Encoding::Identity) | Role::Optional(Encoding::Identity) => {
                _ = patch.set(&slot, value)
            }
            Role::Value(root) | Role::Optional(root) => {
                let mut state = ParseState::empty(patch.arena);
                state.replace_value(value);
                _ = Plan { root, shared: self.shared }.decode(&mut state);
                patch.set(&slot, state.value);
            }
            Role::ClearedName(list) => {
                if let Some(name) = value.as_str().and_then(|wire_name| list.resolve_name(wire_name)) {
                    patch.set(&slot.get_child(PathSegment::Key(name)), Value::Null);
                }
            }
            Role::Pair(_) | Role::Wrapper(_) | Role::ClearList(_) => {}
        }
    }

    pub fn push_key(&mut self, key: &str) {
        self.next = Some(match self.frames.last_mut() {
            Some(Frame::Fields { children, object, count, missing }) => {
                *count += 1;
                resolve_member(children, object, key, *count - 1, missing)
            }
            Some(Frame::Wrapper { slot, inner }) if key == VALUE => {
                Destination { slot: std::mem::take(slot), role: Role::Value(*inner) }
            }
            _ => Destination::DISCARD,
        });
    }

    /// Opens a container. Returns a pending object if it must be buffered instead.
    pub fn open(&mut self, container: Container, patch: &mut Patch) -> Option<PendingObject<'a>> {
        let Destination { slot, role } = self.take_next();
        let frame = match (role, container) {
            (Role::Value(encoding) | Role::Optional(encoding), Container::Object) => {
                match self.resolve(encoding, Value::EMPTY_OBJECT) {
                    encoding @ Encoding::Wrapped { inner, .. } => {
                        return Some(PendingObject::new(
                            slot,
                            PendingDecision::Wrapper { encoding, inner: *inner },
                        ));
                    }
                    encoding @ Encoding::Union(branches) => {
                        let candidates = filter_object_branches(branches).collect();
                        return Some(PendingObject::new(
                            slot,
                            PendingDecision::Branch { encoding, candidates },
                        ));
                    }
                    encoding => Frame::open_object(encoding, &slot, patch),
                }
            }
            (Role::Value(encoding) | Role::Optional(encoding), Container::Array) => {
                Frame::open_array(self.resolve(encoding, Value::Array(&[])), &slot, patch)
            }
            (Role::Pair(encoding), Container::Object) => {
                return Some(PendingObject::new(slot, PendingDecision::Key(encoding)));
            }
            (Role::Wrapper(inner), Container::Object) => Frame::Wrapper { slot, inner },
            (Role::ClearList(list), Container::Array) => Frame::ClearList { children: slot, list },
            (_, Container::Object) => Frame::open_object(Encoding::Identity, &Slot::Discard, patch),
            (_, Container::Array) => Frame::open_array(Encoding::Identity, &Slot::Discard, patch),
        };
        self.frames.push(frame);
        None
    }

    pub fn close(&mut self, patch: &mut Patch) {
        if let Some(Frame::Fields { children, object, missing, .. }) = self.frames.pop() {
            for index in missing {
                patch.set(&get_field_slot(&children, &object.fields[index], index), Value::Null);
            }
        }
    }

    /// Returns the encoding for a value with the type of `sample`. A wrapper or union stays unresolved only
    /// if resolving it requires the members of an object.
    fn resolve(&self, mut encoding: Encoding<'a>, sample: Value) -> Encoding<'a> {
        while budget::try_consume(1) {
            encoding = match encoding {
                Encoding::Shared(index) => self.shared[index],
                Encoding::Wrapped { inner, .. } if !sample.is_object() => *inner,
                Encoding::Array(item) if sample.is_object() => *item,
                Encoding::Union(branches)
                    if !sample.is_object() || filter_object_branches(branches).nth(1).is_none() =>
                {
                    let branch = |side| select_branch(branches, side, &sample);
                    branch(Side::Wire).or_else(|| branch(Side::Original)).unwrap_or_default()
                }
                _ => return encoding,
            };
        }
        Encoding::Identity
    }
}

impl<'a> Frame<'a> {
    fn open_array(encoding: Encoding<'a>, slot: &Slot, patch: &mut Patch) -> Self {
        let items = match encoding {
            Encoding::Pairs(value) => {
                return Self::Pairs { children: patch.open(slot, Container::Object), value: *value };
            }
            Encoding::Array(item) => std::slice::from_ref(item),
            Encoding::PrefixItems(items) => items,
            _ => &[],
        };
        Self::Array { children: patch.open(slot, Container::Array), items, count: 0 }
    }

    fn open_object(encoding: Encoding<'a>, slot: &Slot, patch: &mut Patch) -> Self {
        let (object, container) = match encoding {
            Encoding::Object(object) => (*object, Container::Object),
            Encoding::Tuple(object) => (*object, Container::Array),
            Encoding::Pairs(value) => (ObjectEncoding::from_map_values(*value), Container::Object),
            _ => (ObjectEncoding::from_map_values(Encoding::Identity), Container::Object),
        };
        let field_count = if budget::try_consume(object.fields.len()) { object.fields.len() } else { 0 };
        let missing = (0..field_count)
            .filter(|&index| object.fields[index].null_mapping == NullMapping::AbsentIsNull)
            .collect();
        Self::Fields { children: patch.open(slot, container), object, count: 0, missing }
    }
}

fn filter_object_branches<'a>(branches: &[Branch<'a>]) -> impl Iterator<Item = Encoding<'a>> {
    branches.iter().filter(|branch| branch.wire_types.contains(Types::OBJECT)).map(|branch| branch.encoding)
}

/// Returns the destination of the member `key`, which is at `index_hint` in the wire object.
fn resolve_member<'a>(
    children: &Slot,
    object: &ObjectEncoding<'a>,
    key: &str,
    index_hint: usize,
    missing: &mut Vec<usize>,
) -> Destination<'a> {
    match object.resolve_key(key, index_hint) {
        KeyTarget::Field { index, field, .. } => {
            missing.retain(|other| *other != index);
            let role = match field.null_mapping {
                NullMapping::NullIsAbsent => Role::Optional(field.encoding),
                _ => Role::Value(field.encoding),
            };
            Destination { slot: get_field_slot(children, field, index), role }
        }
        KeyTarget::Collected(encoding) => {
            let slot = match *children {
                Slot::Items(depth, start_index) => Slot::Items(depth, start_index + object.fields.len()),
                _ => children.clone(),
            };
            Destination { slot, role: Role::Optional(encoding) }
        }
        KeyTarget::Placeholder => {
            Destination { slot: Slot::Discard, role: Role::Optional(Encoding::Identity) }
        }
        KeyTarget::ClearList(list) => Destination { slot: children.clone(), role: Role::ClearList(list) },
        KeyTarget::Additional(encoding) => {
            Destination { slot: children.get_child(PathSegment::Key(key)), role: Role::Value(encoding) }
        }
    }
}

/// The fields of a tuple are emitted as array items.
fn get_field_slot(children: &Slot, field: &Field, index: usize) -> Slot {
    children.get_child(if matches!(children, Slot::Items(..)) {
        PathSegment::Index(index)
    } else {
        PathSegment::Key(field.name)
    })
}
