//! The JSON value type that every stage uses.

use std::hash::{DefaultHasher, Hash, Hasher};

use bumpalo::Bump;

use super::Number;

/// An immutable JSON value that borrows from its source text and from an arena. Copies are shallow, so a
/// stage that changes one member shares the others.
#[derive(Clone, Copy, Debug, Default)]
pub enum Value<'a> {
    #[default]
    Null,
    Bool(bool),
    Number(Number<'a>),
    String(&'a str),
    Array(&'a [Value<'a>]),
    /// Members in source order, with distinct keys.
    Object(&'a [Member<'a>]),
}

pub type Member<'a> = (&'a str, Value<'a>);

impl<'a> Value<'a> {
    pub const EMPTY_OBJECT: Value<'static> = Value::Object(&[]);

    pub fn object(arena: &'a Bump, members: &[Member<'a>]) -> Self {
        Self::Object(arena.alloc_slice_copy(members))
    }

    pub fn array(arena: &'a Bump, items: impl IntoIterator<Item = Self>) -> Self {
        Self::Array(bumpalo::collections::Vec::from_iter_in(items, arena).into_bump_slice())
    }

    pub fn from_usize(arena: &'a Bump, count: usize) -> Self {
        Self::Number(Number::new_unchecked(arena.alloc_str(itoa::Buffer::new().format(count))))
    }

    /// Returns the member `key`, if this is an object that has it.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.members().iter().find(|member| member.0 == key).map(|member| member.1)
    }

    /// Returns the member `key`, or null, so that lookups in untyped data can be chained.
    pub fn get_or_null(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }

    /// Returns the members of an object, or an empty slice for any other type.
    pub fn members(&self) -> &'a [Member<'a>] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// Returns the items of an array, or an empty slice for any other type.
    pub fn items(&self) -> &'a [Self] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    pub fn as_str(&self) -> Option<&'a str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_f64(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number.to_f64()) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::Object(_) | Self::Array(_))
    }

    /// Whether `predicate` is true for this value or any descendant.
    pub fn any_nested(&self, predicate: &dyn Fn(&Self) -> bool) -> bool {
        predicate(self)
            || self.items().iter().any(|item| item.any_nested(predicate))
            || self.members().iter().any(|member| member.1.any_nested(predicate))
    }

    /// Returns the sum of `measure` over this value and all its descendants.
    pub fn sum_nested(&self, measure: &dyn Fn(&Self) -> usize) -> usize {
        let children = self.items().iter().chain(self.members().iter().map(|member| &member.1));
        measure(self) + children.map(|child| child.sum_nested(measure)).sum::<usize>()
    }

    /// Returns a hash that is consistent with `PartialEq`.
    pub fn compute_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        std::mem::discriminant(self).hash(&mut hasher);
        match self {
            Self::Null => {}
            Self::Bool(flag) => flag.hash(&mut hasher),
            // Adding zero turns -0 into 0.
            Self::Number(number) => hasher.write_u64((number.to_f64() + 0.0).to_bits()),
            Self::String(text) => text.hash(&mut hasher),
            Self::Array(items) => items.iter().for_each(|item| hasher.write_u64(item.compute_hash())),
            Self::Object(members) => hasher.write_u64(members.iter().fold(0, |sum, (key, value)| {
                sum.wrapping_add(Value::Array(&[Value::String(key), *value]).compute_hash())
            })),
        }
        hasher.finish()
    }

    pub fn to_serde(self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(flag) => flag.into(),
            Self::Number(number) => number.to_serde().into(),
            Self::String(text) => text.into(),
            Self::Array(items) => items.iter().map(|item| item.to_serde()).collect(),
            Self::Object(members) => {
                let mut map = serde_json::Map::new();
                for (key, value) in members {
                    map.insert((*key).to_owned(), value.to_serde());
                }
                map.into()
            }
        }
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text)
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

/// Returns the indexes of `members`, sorted by key. Equal keys stay in source order.
pub(super) fn sort_indexes_by_key(members: &[Member]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..members.len()).collect();
    order.sort_unstable_by_key(|&index| (members[index].0, index));
    order
}

/// JSON equality: numbers by value, members in any order.
impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right,
            (Self::String(left), Self::String(right)) => left == right,
            (Self::Array(left), Self::Array(right)) => std::ptr::eq(*left, *right) || left == right,
            (Self::Object(left), Self::Object(right)) if left.len() == right.len() => {
                if left.iter().zip(*right).all(|(left, right)| left.0 == right.0) {
                    return std::ptr::eq(*left, *right) || left == right;
                }
                sort_indexes_by_key(left)
                    .into_iter()
                    .zip(sort_indexes_by_key(right))
                    .all(|(left_index, right_index)| left[left_index] == right[right_index])
            }
            _ => false,
        }
    }
}

/// Builds an arena object: `object!(arena, "key" => value, ...)`.
macro_rules! object {
    ($arena:expr $(, $key:expr => $value:expr)* $(,)?) => {
        $crate::json::Value::object($arena, &[$(($key, $crate::json::Value::from($value))),*])
    };
}

pub(crate) use object;
