//! Encodes a value as a model would write it for the wire schema. This is the inverse of decoding.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::encoding::{
    Encoding, Field, KEY, NullMapping, ObjectEncoding, RestEncoding, Side, VALUE, is_decimal_string,
};
use super::union::select_branch;
use crate::json::{Member, Value, object};

pub(super) struct Encoder<'a> {
    shared: &'a [Encoding<'a>],
    arena: &'a Bump,
}

impl<'a> Encoder<'a> {
    pub fn new(shared: &'a [Encoding<'a>], arena: &'a Bump) -> Self {
        Self { shared, arena }
    }

    pub fn encode_value(&self, encoding: Encoding<'a>, value: Value<'a>) -> Value<'a> {
        let arena = self.arena;
        match (encoding, value) {
            (Encoding::Shared(index), _) => self.encode_value(self.shared[index], value),
            (Encoding::Union(branches), _) => {
                self.encode_value(select_branch(branches, Side::Original, &value).unwrap_or_default(), value)
            }
            (Encoding::JsonText(types), Value::Number(number))
                if is_decimal_string(types, number.literal()) =>
            {
                Value::String(arena.alloc_str(&number.to_f64().to_string()))
            }
            (Encoding::JsonText(types), _) if types.allows_value(&value) => {
                Value::String(arena.alloc_str(&value.to_json()))
            }
            (Encoding::StringEnum(members), _) => {
                members.iter().find(|member| member.1 == value).map_or(value, |member| member.0.into())
            }
            (Encoding::Wrapped { empty_is_null: true, .. }, Value::Null) => Value::EMPTY_OBJECT,
            (Encoding::Wrapped { inner, .. }, _) => object!(arena, VALUE => self.encode_value(*inner, value)),
            (Encoding::Array(item), Value::Array(items)) => {
                Value::array(arena, items.iter().map(|element| self.encode_value(*item, *element)))
            }
            (Encoding::PrefixItems(encodings), Value::Array(items)) => {
                let encode_item = |(index, item): (usize, &Value<'a>)| {
                    self.encode_value(Encoding::select_item(encodings, index), *item)
                };
                Value::array(arena, items.iter().enumerate().map(encode_item))
            }
            (Encoding::Pairs(inner), Value::Object(members)) => {
                let encode_pair = |(key, member): &Member<'a>| object!(arena, KEY => *key, VALUE => self.encode_value(*inner, *member));
                Value::array(arena, members.iter().map(encode_pair))
            }
            (Encoding::Object(object), Value::Object(members)) => {
                let is_additional =
                    |member: &Member| object.find_field(Side::Original, member.0, 0).is_none();
                let rest_value = ArenaVec::from_iter_in(members.iter().copied().filter(is_additional), arena);
                self.encode_fields(
                    object,
                    &|_, field| value.get(field.name),
                    Value::Object(rest_value.into_bump_slice()),
                )
            }
            (Encoding::Tuple(object), Value::Array(items)) => {
                let rest_value = Value::Array(items.get(object.fields.len()..).unwrap_or_default());
                self.encode_fields(object, &|index, _| items.get(index).copied(), rest_value)
            }
            _ => value,
        }
    }

    fn encode_fields(
        &self,
        object: &ObjectEncoding<'a>,
        get_field_value: &dyn Fn(usize, &Field) -> Option<Value<'a>>,
        rest_value: Value<'a>,
    ) -> Value<'a> {
        let mut members = ArenaVec::new_in(self.arena);
        let mut cleared_names = Vec::new();
        for (index, field) in object.fields.iter().enumerate() {
            let value = get_field_value(index, field);
            let is_cleared = value.is_some_and(|value| value.is_null())
                && object.clear_list.is_some_and(|list| list.resolve_name(field.wire_name).is_some());
            cleared_names.extend(is_cleared.then_some(Value::String(field.wire_name)));
            members.extend(self.encode_field(field, value.filter(|_| !is_cleared)));
        }
        if let Some(list) = object.clear_list.filter(|list| list.is_required || !cleared_names.is_empty()) {
            members.push((list.wire_name, Value::array(self.arena, cleared_names)));
        }
        match object.rest {
            RestEncoding::Inline(encoding) => members.extend(
                rest_value.members().iter().map(|member| (member.0, self.encode_value(encoding, member.1))),
            ),
            RestEncoding::Collected(field) => {
                let has_rest = !rest_value.members().is_empty() || !rest_value.items().is_empty();
                members.extend(self.encode_field(&field, has_rest.then_some(rest_value)));
            }
            RestEncoding::Placeholder(field) => members.extend(
                self.encode_field(&field, None).into_iter().chain(rest_value.members().iter().copied()),
            ),
        }
        Value::Object(members.into_bump_slice())
    }

    fn encode_field(&self, field: &Field<'a>, value: Option<Value<'a>>) -> Option<Member<'a>> {
        let wire_value = match (value, field.null_mapping) {
            (None, NullMapping::NullIsAbsent) => Value::Null,
            (Some(Value::Null), NullMapping::AbsentIsNull | NullMapping::NullIsDefault) => return None,
            _ => self.encode_value(field.encoding, value?),
        };
        Some((field.wire_name, wire_value))
    }
}
