//! Decodes a wire value. A part that already has its original structure is unchanged, and one that
//! matches neither structure is left for validation to report.

use std::collections::HashMap;

use bumpalo::collections::Vec as ArenaVec;

use super::encoding::{
    ClearList, Encoding, Field, KEY, KeyTarget, NullMapping, ObjectEncoding, RestEncoding, Side, VALUE,
    is_decimal_string,
};
use super::union::select_branch;
use crate::budget;
use crate::diagnostics::{Failure, Issue, IssueCode, Reason, messages};
use crate::json::{Member, Path, PathSegment, RepairCode, Value};
use crate::normalize::{ParseState, Repair, is_case_variant};
use crate::schema::{Types, equals_ignoring_case};

type DecodeResult<'a, T = Value<'a>> = Result<T, Failure<'a>>;

pub(super) struct Decoder<'d, 'a> {
    shared: &'a [Encoding<'a>],
    state: &'d mut ParseState<'a>,
}

impl<'d, 'a> Decoder<'d, 'a> {
    pub fn new(shared: &'a [Encoding<'a>], state: &'d mut ParseState<'a>) -> Self {
        Self { shared, state }
    }

    #[inline]
    fn decode_child(
        &mut self,
        encoding: Encoding<'a>,
        value: Value<'a>,
        parent: Path<'a>,
        segment: PathSegment<'a>,
    ) -> DecodeResult<'a> {
        if matches!(encoding, Encoding::Identity) {
            Ok(value)
        } else {
            self.decode_value(encoding, value, parent.join(segment, self.state.arena))
        }
    }

    pub fn decode_value(
        &mut self,
        encoding: Encoding<'a>,
        value: Value<'a>,
        path: Path<'a>,
    ) -> DecodeResult<'a> {
        match (encoding, value) {
            (Encoding::Identity, _) | (_, Value::Null) => Ok(value),
            (Encoding::Shared(index), _) => self.decode_value(self.shared[index], value, path),
            (Encoding::JsonText(types), Value::String(text)) => self.decode_json_text(types, text, path),
            (Encoding::StringEnum(members), Value::String(text)) => {
                Ok(self.decode_string_enum(members, text, path))
            }
            (Encoding::JsonText(_) | Encoding::StringEnum(_), _) => Ok(value),
            (Encoding::Wrapped { inner, .. }, Value::Object([(VALUE, wrapped)])) => {
                self.decode_value(*inner, *wrapped, path)
            }
            (Encoding::Wrapped { empty_is_null: true, .. }, Value::Object([])) => Ok(Value::Null),
            (Encoding::Wrapped { may_contain_object: false, .. }, Value::Object(_)) => {
                Err(create_shape_failure(path, messages::MALFORMED_WRAPPER))
            }
            (Encoding::Wrapped { inner, .. }, _) => self.decode_value(*inner, value, path),
            (Encoding::Union(branches), _)
                if let Some(encoding) = select_branch(branches, Side::Wire, &value)
                    .or_else(|| select_branch(branches, Side::Original, &value)) =>
            {
                self.decode_value(encoding, value, path)
            }
            (_, Value::String(text)) if let Some(inner) = self.parse_stringified(text, path) => {
                self.decode_value(encoding, inner, path)
            }
            (Encoding::Array(item), Value::Array(items)) => self.decode_items(&|_| *item, items, path),
            (Encoding::Array(item), _) => self.decode_unwrapped_item(*item, value, path),
            (Encoding::PrefixItems(encodings), Value::Array(items)) => {
                self.decode_items(&|index| Encoding::select_item(encodings, index), items, path)
            }
            (Encoding::PrefixItems(encodings), _) => {
                self.decode_unwrapped_item(Encoding::select_item(encodings, 0), value, path)
            }
            (Encoding::Pairs(inner), Value::Array(pairs)) => self.decode_pairs(*inner, pairs, path),
            (Encoding::Pairs(_), Value::Object([(KEY, _), (VALUE, _)] | [(VALUE, _), (KEY, _)])) => {
                Err(create_shape_failure(path, messages::PAIR_OUTSIDE_ARRAY))
            }
            (Encoding::Pairs(inner), Value::Object(members)) => {
                self.decode_object(&ObjectEncoding::from_map_values(*inner), members, path)
            }
            (Encoding::Object(object), Value::Object(members)) => self.decode_object(object, members, path),
            (Encoding::Tuple(object), Value::Object(_)) => self.decode_tuple(object, value, path),
            (Encoding::Tuple(object), _) => {
                let rest = if let RestEncoding::Collected(Field { encoding: Encoding::Array(item), .. }) =
                    object.rest
                {
                    *item
                } else {
                    Encoding::Identity
                };
                let get_encoding =
                    |index: usize| object.fields.get(index).map_or(rest, |field| field.encoding);
                match value {
                    Value::Array(items) => self.decode_items(&get_encoding, items, path),
                    _ => self.decode_unwrapped_item(get_encoding(0), value, path),
                }
            }
            _ => Ok(value),
        }
    }

    fn record_repairs(&mut self, path: Path<'a>, codes: impl IntoIterator<Item = RepairCode>) {
        self.state.repairs.extend(codes.into_iter().map(|code| Repair { path, code }));
    }

    /// Parses a container that the model wrote as a string. The result is still a wire value.
    fn parse_stringified(&mut self, text: &'a str, path: Path<'a>) -> Option<Value<'a>> {
        let parsed = self.state.parse_stringified_container(text, path)?;
        self.record_repairs(path, parsed.repairs.iter().chain([RepairCode::StringToJson]));
        Some(parsed.value)
    }

    /// If `types` allows a string, `text` that does not start like JSON is that string.
    fn decode_json_text(&mut self, types: Types, text: &'a str, path: Path<'a>) -> DecodeResult<'a> {
        if is_decimal_string(types, text.trim()) {
            return Ok(text.into());
        }
        let may_be_plain_string =
            types.contains(Types::STRING) && !text.trim_start().starts_with(['{', '[', '"']);
        match self.state.parse_embedded_json(text, path) {
            Ok(parsed)
                if !may_be_plain_string
                    || (parsed.repairs.is_empty() && types.allows_value(&parsed.value)) =>
            {
                // Recorded for the whole text, this repair prevents `+49` from being coerced to "49".
                if parsed.repairs.contains(RepairCode::NumberForm) {
                    self.state.text_repairs.insert(RepairCode::NumberForm);
                }
                self.record_repairs(
                    path,
                    parsed.repairs.iter().filter(|code| *code != RepairCode::NumberForm),
                );
                Ok(parsed.value)
            }
            Err(error) if !may_be_plain_string => {
                Err(Failure::from_parse_error(error, path, self.state.arena))
            }
            _ => Ok(text.into()),
        }
    }

    fn decode_string_enum(&mut self, members: &'a [Member<'a>], text: &'a str, path: Path<'a>) -> Value<'a> {
        if let Some(member) = Value::Object(members).get(text) {
            return member;
        }
        let mut matches =
            members.iter().filter(|member| equals_ignoring_case(&member.0.into(), &text.into()));
        let (Some(only), None) = (matches.next(), matches.next()) else { return text.into() };
        if !is_case_variant(&text.into(), &only.0.into()) {
            return text.into();
        }
        self.record_repairs(path, [RepairCode::EnumCase]);
        only.1
    }

    fn decode_items(
        &mut self,
        get_encoding: &dyn Fn(usize) -> Encoding<'a>,
        items: &[Value<'a>],
        path: Path<'a>,
    ) -> DecodeResult<'a> {
        let decoded = self.state.arena.alloc_slice_copy(items);
        for (index, item) in decoded.iter_mut().enumerate() {
            *item = self.decode_child(get_encoding(index), *item, path, PathSegment::Index(index))?;
        }
        Ok(Value::Array(decoded))
    }

    /// Decodes an item that is not inside its array. Coercion decides whether to wrap it, unless it decodes
    /// to null or an array, which could be mistaken for the array itself.
    fn decode_unwrapped_item(
        &mut self,
        encoding: Encoding<'a>,
        wire_value: Value<'a>,
        path: Path<'a>,
    ) -> DecodeResult<'a> {
        let encoding = if let Encoding::Shared(index) = encoding { self.shared[index] } else { encoding };
        let expects_array = matches!(encoding, Encoding::Array(_) | Encoding::PrefixItems(_))
            || (matches!(encoding, Encoding::Tuple(_)) && !wire_value.is_object());
        if expects_array {
            return Ok(wire_value);
        }
        match self.decode_value(encoding, wire_value, path)? {
            Value::Null | Value::Array(_) => Err(create_shape_failure(path, messages::ITEM_OUTSIDE_ARRAY)),
            item => Ok(item),
        }
    }

    fn decode_pairs(
        &mut self,
        encoding: Encoding<'a>,
        pairs: &[Value<'a>],
        path: Path<'a>,
    ) -> DecodeResult<'a> {
        let mut members = ArenaVec::with_capacity_in(pairs.len(), self.state.arena);
        for pair in pairs {
            let (Some(key), Some(value), 2) =
                (pair.get_or_null(KEY).as_str(), pair.get(VALUE), pair.members().len())
            else {
                return Err(create_shape_failure(path, messages::MALFORMED_PAIR));
            };
            members.push((key, self.decode_child(encoding, value, path, PathSegment::Key(key))?));
        }
        self.deduplicate_members(members, path)
    }

    fn decode_object(
        &mut self,
        object: &ObjectEncoding<'a>,
        wire_value: &[Member<'a>],
        path: Path<'a>,
    ) -> DecodeResult<'a> {
        let mut members = ArenaVec::with_capacity_in(wire_value.len(), self.state.arena);
        let mut may_have_duplicates = false;
        let mut cleared = None;
        for (index, &(key, value)) in wire_value.iter().enumerate() {
            let (name, encoding) = match object.resolve_key(key, index) {
                KeyTarget::Field { field, side, .. } => {
                    may_have_duplicates |= side == Side::Original;
                    if field.null_mapping == NullMapping::NullIsAbsent && value.is_null() {
                        continue;
                    }
                    (field.name, field.encoding)
                }
                KeyTarget::Collected(encoding) => {
                    members.extend_from_slice(self.decode_collected(encoding, value, path)?);
                    may_have_duplicates = true;
                    continue;
                }
                KeyTarget::Placeholder => continue,
                KeyTarget::ClearList(list) => {
                    cleared = Some((list, value));
                    continue;
                }
                KeyTarget::Additional(encoding) => (key, encoding),
            };
            members.push((name, self.decode_child(encoding, value, path, PathSegment::Key(name))?));
        }
        if let Some((list, names)) = cleared
            && !try_clear_members(list, names, &mut members)
        {
            let path = path.join(PathSegment::Key(list.wire_name), self.state.arena);
            return Err(create_shape_failure(path, messages::MALFORMED_CLEAR_LIST));
        }
        for field in object.fields.iter().filter(|field| field.null_mapping == NullMapping::AbsentIsNull) {
            if budget::try_consume(members.len() / 4) && Value::Object(&members).get(field.name).is_none() {
                members.push((field.name, Value::Null));
            }
        }
        if may_have_duplicates {
            self.deduplicate_members(members, path)
        } else {
            Ok(Value::Object(members.into_bump_slice()))
        }
    }

    fn decode_collected(
        &mut self,
        encoding: Encoding<'a>,
        value: Value<'a>,
        path: Path<'a>,
    ) -> DecodeResult<'a, &'a [Member<'a>]> {
        if value.as_str().is_some_and(str::is_empty) {
            return Ok(&[]);
        }
        match self.decode_value(encoding, value, path)? {
            Value::Null => Ok(&[]),
            Value::Object(members) => Ok(members),
            _ => Err(create_shape_failure(path, messages::MALFORMED_ADDITIONAL_PROPERTIES)),
        }
    }

    fn decode_tuple(
        &mut self,
        object: &ObjectEncoding<'a>,
        wire_value: Value<'a>,
        path: Path<'a>,
    ) -> DecodeResult<'a> {
        let is_known =
            |key| object.find_field(Side::Wire, key, 0).is_some() || object.has_synthetic_field(key);
        if !wire_value.members().iter().all(|member| is_known(member.0)) {
            return Err(create_shape_failure(path, messages::MALFORMED_TUPLE));
        }
        let mut items = ArenaVec::new_in(self.state.arena);
        for (index, field) in object.fields.iter().enumerate() {
            let item = match (wire_value.get(field.wire_name), field.null_mapping) {
                (None, NullMapping::AbsentIsNull) => Value::Null,
                (None, _) | (Some(Value::Null), NullMapping::NullIsAbsent) => continue,
                (Some(item), _) => {
                    self.decode_child(field.encoding, item, path, PathSegment::Index(index))?
                }
            };
            if items.len() < index {
                return Err(create_shape_failure(path, messages::MALFORMED_TUPLE));
            }
            items.push(item);
        }
        if let RestEncoding::Collected(rest) = object.rest {
            match self.decode_value(rest.encoding, wire_value.get_or_null(rest.wire_name), path)? {
                Value::Null | Value::Array([]) => {}
                Value::Array(rest_items) if items.len() == object.fields.len() => {
                    items.extend_from_slice(rest_items)
                }
                _ => return Err(create_shape_failure(path, messages::MALFORMED_TUPLE)),
            }
        }
        Ok(Value::Array(items.into_bump_slice()))
    }

    /// As in the JSON reader, a duplicate key is accepted only if both values are equal.
    fn deduplicate_members(
        &mut self,
        mut members: ArenaVec<'a, Member<'a>>,
        path: Path<'a>,
    ) -> DecodeResult<'a> {
        let (mut seen, mut conflict) = (HashMap::with_capacity(members.len()), None);
        let original_count = members.len();
        members.retain(|&(key, value)| {
            let previous = seen.insert(key, value);
            conflict = conflict.or(previous.filter(|previous| *previous != value).map(|_| key));
            previous.is_none()
        });
        if let Some(key) = conflict {
            let path = path.join(PathSegment::Key(key), self.state.arena);
            return Err(Failure::from_issue(
                Reason::Ambiguous,
                Issue::with_message(path, IssueCode::DuplicateKey, messages::DUPLICATE_KEY),
            ));
        }
        self.record_repairs(path, (members.len() < original_count).then_some(RepairCode::DuplicateKey));
        Ok(Value::Object(members.into_bump_slice()))
    }
}

/// Adds a null member for each of `names`. Returns false if one is not in `list`, or already has another value.
fn try_clear_members<'a>(
    list: ClearList<'a>,
    names: Value<'a>,
    members: &mut ArenaVec<'a, Member<'a>>,
) -> bool {
    matches!(names, Value::Array(_) | Value::Null)
        && names.items().iter().all(|wire_name| {
            let Some(name) = wire_name.as_str().and_then(|wire_name| list.resolve_name(wire_name)) else {
                return false;
            };
            let existing = Value::Object(members).get(name).map(|value| value.is_null());
            members.extend(existing.is_none().then_some((name, Value::Null)));
            budget::try_consume(members.len() / 4) && existing != Some(false)
        })
}

fn create_shape_failure<'a>(path: Path<'a>, message: &'static str) -> Failure<'a> {
    Failure::from_issue(Reason::Invalid, Issue::with_message(path, IssueCode::Shape, message))
}
