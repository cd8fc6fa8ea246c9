//! Groups the alternatives of a value into variants, each of which has one JSON type on the wire.

use std::collections::HashSet;

use super::alternatives::{Alternative, Expansion, unite_types};
use super::array_shape::is_tuple;
use super::attempt::AttemptResult;
use super::context::Context;
use super::json_text::{JsonTextReason, Structured};
use super::object_shape::{MergedObjectShape, merge_object_shapes};
use super::position::Position;
use crate::json::Value;
use crate::provider::AdditionalPropertiesSupport;
use crate::schema::Types;

pub(super) enum VariantKind<'t, 'a> {
    Scalar,
    Enum(Vec<Value<'a>>),
    /// An enum whose members the dialect does not support, and which are encoded as strings.
    StringEnum(Vec<Value<'a>>),
    Array,
    /// A tuple that stays an array.
    PrefixItems,
    /// A tuple that is encoded as an object.
    Tuple,
    Object(MergedObjectShape<'t, 'a>),
    Map(MergedObjectShape<'t, 'a>),
}

pub(super) struct Variant<'t, 'a> {
    pub kind: VariantKind<'t, 'a>,
    /// The types of its values before encoding.
    pub types: Types,
    pub alternatives: Vec<&'t Alternative>,
}

impl<'t, 'a> Variant<'t, 'a> {
    pub fn from_object_shape(
        context: &Context<'_, 'a>,
        merged: MergedObjectShape<'t, 'a>,
        position: Position,
    ) -> Structured<Self> {
        let rules = context.get_rules();
        let alternatives = merged.shapes.iter().map(|shape| shape.alternative).collect();
        let kind = match (merged.names.is_empty(), merged.get_additional_schema().is_empty()) {
            _ if rules.additional_properties == AdditionalPropertiesSupport::Any => {
                VariantKind::Object(merged)
            }
            _ if merged.is_free_form(context.get_graph()) => return Err(JsonTextReason::FreeForm),
            (true, false) => VariantKind::Map(merged),
            (true, true) if !position.is_root() && !rules.allows_empty_objects => {
                return Err(JsonTextReason::NoProperties);
            }
            _ => VariantKind::Object(merged),
        };
        Ok(Self { kind, types: Types::OBJECT, alternatives })
    }

    pub fn get_wire_types(&self) -> Types {
        match self.kind {
            VariantKind::StringEnum(_) => Types::STRING,
            VariantKind::Tuple => Types::OBJECT,
            VariantKind::Map(_) => Types::ARRAY,
            _ => self.types,
        }
    }

    /// Whether a value of one could be mistaken for a value of the other.
    fn collides_with(&self, other: &Self) -> bool {
        let changes_type = |variant: &Self| {
            matches!(variant.kind, VariantKind::StringEnum(_) | VariantKind::Tuple | VariantKind::Map(_))
        };
        (changes_type(self) || changes_type(other))
            && (self.get_wire_types().intersects(other.get_wire_types())
                || self.types.intersects(other.types))
    }
}

/// Returns the variants for every type in `expansion` except null.
pub(super) fn group_variants<'t, 'a>(
    context: &mut Context<'_, 'a>,
    expansion: &'t Expansion,
    position: Position,
) -> AttemptResult<Structured<Vec<Variant<'t, 'a>>>> {
    if expansion.alternatives.iter().any(|alternative| alternative.types == Types::ALL) {
        return Ok(Err(JsonTextReason::FreeForm));
    }
    let allows_unions = context.get_rules().allows_unions;
    let (mut variants, remaining) = extract_enum_variants(context, expansion)?;
    for (types, _) in (unite_types(remaining.iter().copied()) - Types::NULL).iter() {
        let alternatives: Vec<_> =
            remaining.iter().copied().filter(|alternative| alternative.types.intersects(types)).collect();
        match types {
            Types::OBJECT => {
                for merged in merge_object_shapes(context, &alternatives, expansion.may_overlap, position)? {
                    match Variant::from_object_shape(context, merged, position) {
                        Ok(variant) => variants.push(variant),
                        Err(reason) => return Ok(Err(reason)),
                    }
                }
            }
            Types::ARRAY => {
                let kind = match is_tuple(&alternatives, context.get_graph()) {
                    true if context.get_rules().allows_prefix_items => VariantKind::PrefixItems,
                    true => VariantKind::Tuple,
                    false => VariantKind::Array,
                };
                variants.push(Variant { kind, types, alternatives });
            }
            _ if allows_unions
                && alternatives.iter().all(|alternative| !alternative.nodes.unconditional.is_empty()) =>
            {
                variants.extend(alternatives.into_iter().map(|alternative| Variant {
                    kind: VariantKind::Scalar,
                    types: alternative.types & types,
                    alternatives: vec![alternative],
                }));
            }
            _ => variants.push(Variant { kind: VariantKind::Scalar, types, alternatives }),
        }
    }
    context.get_budget().consume_work(variants.len() * variants.len() / 8)?;
    let has_collision =
        |index: usize| variants[..index].iter().any(|previous| previous.collides_with(&variants[index]));
    Ok(match variants.len() {
        2.. if !allows_unions => Err(JsonTextReason::UnionsUnsupported),
        count if (1..count).any(has_collision) => Err(JsonTextReason::AmbiguousBranches),
        _ => Ok(variants),
    })
}

/// Returns the variants for the enums in `expansion`, and the non-null alternatives that they do not cover.
fn extract_enum_variants<'t, 'a>(
    context: &mut Context<'_, 'a>,
    expansion: &'t Expansion,
) -> AttemptResult<(Vec<Variant<'t, 'a>>, Vec<&'t Alternative>)> {
    let graph = context.get_graph();
    let (mut members, mut enumerated, mut remaining) = (Vec::new(), Vec::new(), Vec::new());
    for alternative in expansion.alternatives.iter().filter(|alternative| alternative.types != Types::NULL) {
        let Some(own_members) = alternative.find_enum_members(graph) else {
            remaining.push(alternative);
            continue;
        };
        let enums = alternative.get_unconditional_nodes(graph).filter_map(|node| node.enum_values);
        context.get_budget().consume_work(enums.map(<[_]>::len).sum())?;
        context.get_budget().consume_copy_work(Value::Array(&own_members))?;
        members.extend(own_members.into_iter().filter(|member| !member.is_null()));
        enumerated.push(alternative);
    }
    // A member is redundant if another alternative allows every value of its type.
    let is_redundant = |member: &Value| {
        remaining.iter().any(|alternative| {
            alternative.types.allows_value(member) && alternative.nodes.unconditional.is_empty()
        })
    };
    context.get_budget().consume_work(members.len() * (1 + remaining.len()))?;
    members.retain(|member| !is_redundant(member));
    let variants = create_enum_variants(context, members, &enumerated).unwrap_or_else(|| {
        remaining.append(&mut enumerated);
        Vec::new()
    });
    Ok((variants, remaining))
}

/// Returns `None` if the enum exceeds the provider's budget, or is of booleans that the dialect cannot list.
fn create_enum_variants<'t, 'a>(
    context: &mut Context<'_, 'a>,
    mut members: Vec<Value<'a>>,
    alternatives: &[&'t Alternative],
) -> Option<Vec<Variant<'t, 'a>>> {
    const MAX_SCANNED: usize = 64;
    if members.is_empty() {
        return Some(Vec::new());
    }
    let is_duplicate = |index: usize| members[..index].contains(&members[index]);
    if alternatives.len() > 1 || (1..members.len().min(MAX_SCANNED)).any(is_duplicate) {
        let mut seen = HashSet::new();
        members.retain(|member| seen.insert(member.to_json()));
    }
    let (rules, types) = (context.get_rules(), Types::from_values(&members));
    let is_supported = members.iter().all(|member| rules.allows_enum_member(member))
        && (rules.allows_unions || types.iter().count() <= 1);
    if (!is_supported && types == Types::BOOLEAN) || !context.get_budget().try_reserve_enum(&members) {
        return None;
    }
    let create_variant = |kind, types| Variant { kind, types, alternatives: alternatives.to_vec() };
    if !is_supported {
        return Some(vec![create_variant(VariantKind::StringEnum(members), types)]);
    }
    let filter_members =
        |types: Types| members.iter().copied().filter(|member| types.allows_value(member)).collect();
    Some(
        types
            .iter()
            .map(|(types, _)| create_variant(VariantKind::Enum(filter_members(types)), types))
            .collect(),
    )
}
