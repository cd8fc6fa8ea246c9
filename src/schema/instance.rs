//! Lets the `jsonschema` crate validate a [`Value`] without copying it, and charges each read to the
//! [`budget`].

use std::borrow::Cow;
use std::slice::Iter;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object, cmp};

use crate::budget;
use crate::json::{DecodedNumber, Member, Value};

pub struct Instances;

impl Json for Instances {
    type Node<'a> = &'a Value<'a>;
    type PreparedKey = Box<str>;
    type StringBuffer = ();

    // A lookup scans the members, so one pass over them is always faster than several lookups.
    const KEYS_PER_LOOKUP: usize = 1 << 12;
    const MEMBERS_PER_PROPERTY: usize = 1 << 12;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Box<str> {
        key.into()
    }

    fn with_string_node<T>((): &mut (), string: &str, callback: impl FnOnce(Self::Node<'_>) -> T) -> T {
        callback(&Value::String(string))
    }
}

/// Returns `children`, or an empty slice if the budget does not cover one pass over them.
#[inline]
fn charge_for_pass<T>(children: &[T]) -> &[T] {
    if budget::try_consume(2 + children.len()) { children } else { &[] }
}

impl<'a> Node<'a, Instances> for &'a Value<'a> {
    type Object = Members<'a>;
    type Array = Items<'a>;
    type Number = DecodedNumber<'a>;

    #[inline]
    fn as_object(&self) -> Option<Members<'a>> {
        if let Value::Object(members) = self { Some(Members(charge_for_pass(members))) } else { None }
    }

    #[inline]
    fn as_array(&self) -> Option<Items<'a>> {
        if let Value::Array(items) = self { Some(Items(charge_for_pass(items))) } else { None }
    }

    #[inline]
    fn as_string(&self) -> Option<Cow<'a, str>> {
        let text = self.as_str()?;
        Some(Cow::Borrowed(if text.len() < 64 || budget::try_consume(text.len() / 8) { text } else { "" }))
    }

    #[inline]
    fn as_number(&self) -> Option<DecodedNumber<'a>> {
        if let Value::Number(number) = self { Some(number.decode()) } else { None }
    }

    #[inline]
    fn as_boolean(&self) -> Option<bool> {
        if let Value::Bool(flag) = self { Some(*flag) } else { None }
    }

    #[inline]
    fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    #[inline]
    fn is_number(&self) -> bool {
        matches!(self, Value::Number(_))
    }

    #[inline]
    fn json_type(&self) -> JsonType {
        match self {
            Value::Null => JsonType::Null,
            Value::Bool(_) => JsonType::Boolean,
            Value::Number(_) => JsonType::Number,
            Value::String(_) => JsonType::String,
            Value::Array(_) => JsonType::Array,
            Value::Object(_) => JsonType::Object,
        }
    }

    #[inline]
    fn string_length_within(&self, min: u64, max: u64) -> Option<bool> {
        // A character takes one to four bytes, so the byte length usually decides without counting.
        let bytes = self.as_str()?.len() as u64;
        Some((bytes <= max && bytes.div_ceil(4) >= min) || (min..=max).contains(&self.string_length()?))
    }

    fn equals_value(&self, expected: &serde_json::Value) -> bool {
        use serde_json::Value as Serde;
        match (self, expected) {
            (Value::Null, Serde::Null) => true,
            (Value::Bool(left), Serde::Bool(right)) => left == right,
            (Value::Number(left), Serde::Number(right)) => cmp::equal_numbers(&left.decode(), right),
            (Value::String(left), Serde::String(right)) => left == right,
            (Value::Array(left), Serde::Array(right)) => {
                left.len() == right.len()
                    && charge_for_pass(left).iter().zip(right).all(|(l, r)| l.equals_value(r))
            }
            (Value::Object(left), Serde::Object(right)) => {
                let matches =
                    |(key, value): &'a Member| right.get(*key).is_some_and(|r| value.equals_value(r));
                left.len() == right.len() && charge_for_pass(left).iter().all(matches)
            }
            _ => false,
        }
    }

    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        Cow::Owned(self.to_serde())
    }

    #[inline]
    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(std::ptr::from_ref(*self).addr()))
    }
}

pub struct Members<'a>(&'a [Member<'a>]);

pub struct MembersIter<'a>(Iter<'a, Member<'a>>);

impl<'a> Iterator for MembersIter<'a> {
    type Item = (&'a str, &'a Value<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (*key, value))
    }
}

impl<'a> Object<'a, Instances> for Members<'a> {
    type Node = &'a Value<'a>;
    type MemberName = &'a str;
    type MembersIter = MembersIter<'a>;

    #[inline]
    fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn get(&self, key: &Box<str>) -> Option<&'a Value<'a>> {
        let members = if self.0.len() < 16 || budget::try_consume(self.0.len() / 4) { self.0 } else { &[] };
        members.iter().find(|member| member.0 == &**key).map(|member| &member.1)
    }

    #[inline]
    fn members(&self) -> MembersIter<'a> {
        MembersIter(self.0.iter())
    }
}

pub struct Items<'a>(&'a [Value<'a>]);

impl<'a> Array<'a, Instances> for Items<'a> {
    type Node = &'a Value<'a>;
    type ElementsIter = Iter<'a, Value<'a>>;

    #[inline]
    fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn elements(&self) -> Iter<'a, Value<'a>> {
        self.0.iter()
    }

    fn is_unique(&self) -> bool {
        const MAX_PAIRWISE_ITEMS: usize = 12;
        let items = self.0;
        // Comparing and hashing visit every descendant, and another keyword may repeat that work.
        if Value::Array(items)
            .any_nested(&|descendant| !budget::try_consume(8 + descendant.as_str().map_or(0, str::len) / 8))
        {
            return false;
        }
        if items.len() <= MAX_PAIRWISE_ITEMS {
            return (1..items.len()).all(|index| !items[..index].contains(&items[index]));
        }
        let mut fingerprints: Vec<_> = items.iter().map(Value::compute_hash).zip(0usize..).collect();
        fingerprints.sort_unstable();
        fingerprints.chunk_by(|left, right| left.0 == right.0).all(|collisions| {
            (1..collisions.len()).all(|index| {
                budget::try_consume(index)
                    && collisions[..index]
                        .iter()
                        .all(|earlier| items[earlier.1] != items[collisions[index].1])
            })
        })
    }
}

impl JsonNumber for DecodedNumber<'_> {
    #[inline(always)]
    fn as_u64(&self) -> Option<u64> {
        match self.integer {
            Some(integer) => integer.try_into().ok(),
            None if self.float < i64::MAX as f64 => None,
            None => self.number.literal().parse().ok(),
        }
    }

    #[inline(always)]
    fn as_i64(&self) -> Option<i64> {
        self.integer
    }

    #[inline(always)]
    fn as_f64(&self) -> Option<f64> {
        Some(self.float)
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.number.literal().into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(self.number.to_serde())
    }

    #[inline(always)]
    fn is_integer(&self) -> bool {
        DecodedNumber::is_integer(self)
    }
}
