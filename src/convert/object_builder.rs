//! Assembles a wire object from lowered properties, keeping null distinct from an omitted property.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::attempt::AttemptResult;
use super::change::ChangeCode;
use super::context::Context;
use super::lowered::LoweredSchema;
use crate::codec::{ClearList, Encoding, Field, NullMapping, RestEncoding, VALUE};
use crate::json::{Member, Path, Value};
use crate::provider::{AdditionalPropertiesSupport, NullSupport};
use crate::schema::{Keywords, Types};

pub(super) struct ObjectBuilder<'a> {
    /// The path of the object in the original schema.
    path: Path<'a>,
    fields: ArenaVec<'a, Field<'a>>,
    properties: Keywords<'a>,
    required: ArenaVec<'a, Value<'a>>,
    /// The wire name and the original name of each optional, nullable property whose default is null.
    default_null_names: Vec<Member<'a>>,
}

impl<'a> ObjectBuilder<'a> {
    pub fn new(path: Path<'a>, arena: &'a Bump) -> Self {
        let (fields, properties, required) =
            (ArenaVec::new_in(arena), ArenaVec::new_in(arena), ArenaVec::new_in(arena));
        Self { path, fields, properties, required, default_null_names: Vec::new() }
    }

    /// Returns `name`, with a numeric suffix if a field already uses it.
    pub fn create_unused_name(&self, name: &'a str, arena: &'a Bump) -> &'a str {
        let is_used =
            |name: &str| self.fields.iter().any(|field| field.wire_name == name || field.name == name);
        let suffixed = (2..).map(|count| &*arena.alloc_str(&format!("{name}_{count}")));
        [name].into_iter().chain(suffixed).find(|name| !is_used(name)).unwrap_or(name)
    }

    /// Adds to the encoding a `field` that was returned for a property or item of the original value.
    pub fn push_field(&mut self, field: Field<'a>) {
        self.fields.push(field);
    }

    /// Like [`Self::add_property_at`], with changes recorded at the path of the object.
    pub fn add_property(
        &mut self,
        context: &mut Context<'_, 'a>,
        name: &'a str,
        lowered: LoweredSchema<'a>,
        is_required: bool,
    ) -> AttemptResult<Field<'a>> {
        self.add_property_at(context, name, lowered, is_required, self.path)
    }

    /// Adds a property to the wire schema, and returns its field. Changes are recorded at `path`.
    pub fn add_property_at(
        &mut self,
        context: &mut Context<'_, 'a>,
        name: &'a str,
        mut lowered: LoweredSchema<'a>,
        is_required: bool,
        path: Path<'a>,
    ) -> AttemptResult<Field<'a>> {
        let rules = context.get_rules();
        context.get_budget().reserve_property(name)?;
        let is_null_significant = lowered.allows_null() && !lowered.default_is_null;
        let null_mapping = match (is_required, rules.null) {
            (false, _) if rules.requires_all_properties => NullMapping::NullIsAbsent,
            (true, NullSupport::Unsupported) if lowered.is_nullable => NullMapping::AbsentIsNull,
            (false, NullSupport::Unsupported) if lowered.is_nullable && !is_null_significant => {
                NullMapping::NullIsDefault
            }
            _ => NullMapping::None,
        };
        match null_mapping {
            NullMapping::None => lowered = encode_null_inline(context, lowered, self.path)?,
            NullMapping::NullIsAbsent => {
                if is_null_significant {
                    context.record_change(path, ChangeCode::NullWrapped, "");
                    let instruction =
                        "Give null to leave it out, or {\"value\": ...} to set it, even to null.";
                    lowered = wrap_schema(context, lowered, Some(instruction), self.path)?;
                } else {
                    context.record_change(path, ChangeCode::OptionalAsNullable, "");
                }
                lowered.add_null_type(context);
            }
            NullMapping::AbsentIsNull => {
                context.record_change(path, ChangeCode::NullableAsOptional, "");
                lowered.sentences.push("Leave it out for null.");
            }
            NullMapping::NullIsDefault => context.record_change(path, ChangeCode::NullableAsOptional, ""),
        }
        if rules.requires_property_description && lowered.sentences.is_empty() {
            lowered.sentences.push(name);
        }
        if rules.requires_all_properties || (is_required && null_mapping == NullMapping::None) {
            self.required.push(name.into());
        } else {
            context.get_budget().count_optional_property();
        }
        let encoding = lowered.encoding.collapse_identity();
        self.properties.push((name, lowered.into_value(context)));
        Ok(Field { name, wire_name: name, encoding, null_mapping, is_required, discriminator_values: &[] })
    }

    /// Records an optional, nullable property whose default is null.
    pub fn mark_default_null(&mut self, wire_name: &'a str, name: &'a str) {
        self.default_null_names.push((wire_name, name.into()));
    }

    /// Adds the list of properties that are null, if nothing else distinguishes them from omitted ones. Pydantic
    /// gives most optional properties a null default, so a wrapper around each would cost far more tokens.
    pub fn add_clear_list(&mut self, context: &mut Context<'_, 'a>) -> AttemptResult<Option<ClearList<'a>>> {
        let (rules, arena) = (context.get_rules(), context.get_arena());
        let conflates_null = rules.requires_all_properties || rules.null == NullSupport::Unsupported;
        if self.default_null_names.is_empty() || !conflates_null || context.applies_defaults() {
            return Ok(None);
        }
        let names = &*arena.alloc_slice_copy(&self.default_null_names);
        let wire_names: Vec<Value> = names.iter().map(|member| member.0.into()).collect();
        let item = if context.get_budget().try_reserve_enum(&wire_names) {
            LoweredSchema::from_enum(Types::STRING, &wire_names, arena)
        } else {
            LoweredSchema::from_types(Types::STRING, Encoding::Identity, arena)
        };
        let mut list = LoweredSchema::from_types(Types::ARRAY, Encoding::Identity, arena);
        list.keywords.push(("items", item.into_value(context)));
        list.sentences
            .push("Usually empty. List a property only to erase its current value, not to leave it out.");
        let (wire_name, is_required) =
            (self.create_unused_name("properties_to_clear", arena), rules.requires_all_properties);
        context.record_change(self.path, ChangeCode::ClearListAdded, wire_name);
        self.add_property(context, wire_name, list, is_required)?;
        Ok(Some(ClearList { wire_name, is_required, names }))
    }

    /// For an object without additional properties: adds an ignored property if the dialect needs one.
    pub fn add_placeholder_if_required(
        &mut self,
        context: &mut Context<'_, 'a>,
        is_root: bool,
    ) -> AttemptResult<RestEncoding<'a>> {
        const NAME: &str = "unused";
        let rules = context.get_rules();
        let may_be_empty = !rules.requires_one_property && (is_root || rules.allows_empty_objects);
        if may_be_empty || !self.fields.is_empty() {
            return Ok(RestEncoding::Inline(Encoding::Identity));
        }
        let mut lowered = LoweredSchema::from_types(Types::STRING, Encoding::Identity, context.get_arena());
        lowered.sentences.push("Ignored.");
        context.record_change(self.path, ChangeCode::DummyProperty, NAME);
        self.add_property(context, NAME, lowered, false).map(RestEncoding::Placeholder)
    }

    /// Returns the wire object. `create_encoding` receives the fields that were pushed.
    pub fn build_schema(
        self,
        context: &Context<'_, 'a>,
        create_encoding: impl FnOnce(&'a [Field<'a>]) -> Encoding<'a>,
    ) -> LoweredSchema<'a> {
        let (rules, encoding) = (context.get_rules(), create_encoding(self.fields.into_bump_slice()));
        let mut lowered = LoweredSchema::from_types(Types::OBJECT, encoding, context.get_arena());
        lowered.keywords.push(("properties", Value::Object(self.properties.into_bump_slice())));
        if rules.requires_all_properties || !self.required.is_empty() {
            lowered.keywords.push(("required", Value::Array(self.required.into_bump_slice())));
        }
        if rules.additional_properties == AdditionalPropertiesSupport::MustBeFalse {
            lowered.keywords.push(("additionalProperties", false.into()));
        }
        lowered
    }
}

/// If `lowered` is nullable, makes the value itself able to represent null, without relying on omission.
pub(super) fn encode_null_inline<'a>(
    context: &mut Context<'_, 'a>,
    mut lowered: LoweredSchema<'a>,
    path: Path<'a>,
) -> AttemptResult<LoweredSchema<'a>> {
    if lowered.is_nullable && context.get_rules().null == NullSupport::Unsupported {
        context.record_change(path, ChangeCode::NullWrapped, "");
        return wrap_schema(context, lowered, Some("Give {\"value\": ...}, or {} for null."), path);
    }
    if lowered.is_nullable {
        lowered.add_null_type(context);
    }
    Ok(lowered)
}

/// Wraps `inner` in `{ "value": ... }`. Given an `instruction`, the description moves to the wrapper and
/// ends with it.
pub(super) fn wrap_schema<'a>(
    context: &mut Context<'_, 'a>,
    mut inner: LoweredSchema<'a>,
    instruction: Option<&'a str>,
    path: Path<'a>,
) -> AttemptResult<LoweredSchema<'a>> {
    let arena = context.get_arena();
    let sentences =
        instruction.map_or_else(Vec::new, |text| inner.sentences.drain(..).chain([text]).collect());
    let may_contain_object =
        matches!(inner.encoding, Encoding::JsonText(_) | Encoding::StringEnum(_) | Encoding::Pairs(_))
            || matches!(inner.get_type_name(), None | Some("object"));
    let mut builder = ObjectBuilder::new(path, arena);
    let field = builder.add_property(context, VALUE, inner, true)?;
    let wrapper = builder.build_schema(context, |_| Encoding::Wrapped {
        inner: arena.alloc(field.encoding),
        empty_is_null: field.null_mapping == NullMapping::AbsentIsNull,
        may_contain_object,
    });
    Ok(LoweredSchema { sentences, ..wrapper })
}
