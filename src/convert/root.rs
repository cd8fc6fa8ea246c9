//! Converts a whole schema. Its root must be a plain object, and the result must be within every budget.

use bumpalo::Bump;

use super::alternatives::{Conjunction, Disjunction, Expansion, expand_schema, unite_types};
use super::attempt::{Attempt, AttemptResult, estimate_node_bytes};
use super::change::ChangeCode;
use super::constraints::add_shared_annotations;
use super::context::{Context, ConvertOptions};
use super::json_text::{JsonTextReason, lower_to_json_text};
use super::lower::{ConvertedSchema, Lowerer};
use super::lowered::LoweredSchema;
use super::object_builder::wrap_schema;
use super::object_shape::merge_object_shapes;
use super::position::Position;
use super::variants::{Variant, VariantKind};
use crate::codec::Encoding;
use crate::json::{Path, Value};
use crate::provider::{ReferenceSupport, Rules};
use crate::schema::{Applicator, Graph, Types, set_keyword};

/// No provider documents a greater depth, but the arguments themselves have a depth limit.
const MAX_DEPTH: usize = 24;

/// Limits the wire schema to `base_bytes` plus `growth_factor` times the size of the original.
#[derive(Clone, Copy)]
struct SizeLimit {
    base_bytes: usize,
    growth_factor: usize,
}

/// An inlined schema is the easiest to read, but costs tokens in every request, so its limit is low when
/// `$defs` is available as a fallback.
const INLINE_SIZE_LIMIT: SizeLimit = SizeLimit { base_bytes: 8 << 10, growth_factor: 3 };
const FALLBACK_SIZE_LIMIT: SizeLimit = SizeLimit { base_bytes: 32 << 10, growth_factor: 8 };
const MAX_BYTES: usize = 2 << 20;

/// Never fails. A schema that is too large when inlined is retried with `$defs`, and then with progressively
/// more of its depth encoded as JSON text.
pub fn convert_schema<'a>(
    graph: &Graph<'a>,
    options: ConvertOptions,
    arena: &'a Bump,
) -> ConvertedSchema<'a> {
    let rules = options.rules;
    let can_share = matches!(rules.references, ReferenceSupport::Any | ReferenceSupport::OptionalCycles)
        && !rules.allows_any_keyword;
    let original_bytes: usize = graph.get_nodes().iter().map(estimate_node_bytes).sum();
    let create_attempt = |max_depth, shares_definitions, limit: SizeLimit| Attempt {
        max_depth,
        shares_definitions,
        max_bytes: MAX_BYTES.min(limit.base_bytes + limit.growth_factor * original_bytes),
    };
    let inlined = can_share.then(|| create_attempt(MAX_DEPTH, false, INLINE_SIZE_LIMIT));
    let fallbacks =
        [MAX_DEPTH, 6, 4, 3, 1].map(|depth| create_attempt(depth, can_share, FALLBACK_SIZE_LIMIT));
    let mut full_cost = None;
    for attempt in inlined.into_iter().chain(fallbacks) {
        let mut lowerer = Lowerer::new(graph, options, attempt, arena);
        let Ok(root) = lower_root(&mut lowerer) else { continue };
        let converted = lowerer.finish_conversion(root);
        let cost = *full_cost.get_or_insert(converted.cost);
        if rules.request_budget.is_none_or(|budget| budget.try_subtract(converted.cost).is_ok()) {
            return ConvertedSchema { cost, ..converted };
        }
    }
    let mut lowerer = Lowerer::new(graph, options, create_attempt(0, false, FALLBACK_SIZE_LIMIT), arena);
    let root = lower_oversized_root(&mut lowerer)
        .unwrap_or_else(|_| LoweredSchema::from_types(Types::OBJECT, Encoding::Identity, arena));
    let converted = lowerer.finish_conversion(root);
    ConvertedSchema { cost: full_cost.unwrap_or(converted.cost), ..converted }
}

fn create_root_disjunction() -> Disjunction {
    vec![Conjunction::from_ids(vec![Graph::ENTRY])]
}

fn lower_root<'a>(lowerer: &mut Lowerer<'_, 'a>) -> AttemptResult<LoweredSchema<'a>> {
    let (graph, rules) = (lowerer.get_context().get_graph(), lowerer.get_context().get_rules());
    if rules.allows_any_root {
        return Ok(LoweredSchema::new(lowerer.emit_root_keywords(), Encoding::Identity));
    }
    if can_pass_root_through(graph, rules) {
        let mut keywords = lowerer.emit_root_keywords();
        set_keyword(&mut keywords, "type", "object".into());
        if Value::Object(&keywords).get("properties").is_none() {
            keywords.push(("properties", Value::EMPTY_OBJECT));
        }
        return Ok(LoweredSchema::new(keywords, Encoding::Identity));
    }
    let (schema, position) = (create_root_disjunction(), Position::default());
    let expansion = expand_schema(lowerer.get_context(), &schema, Types::OBJECT)?;
    let wrapped_position = position.descend(1, true);
    let inner = match (find_single_object(lowerer.get_context(), &expansion)?, rules.allows_any_keyword) {
        (Some(_), false) => return lowerer.lower_expansion(&schema, &expansion, position),
        (Some(variant), true) => {
            let mut lowered = lowerer.lower_variant(&variant, &expansion, position)?;
            add_shared_annotations(lowerer.get_context(), &mut lowered, &expansion.alternatives);
            return Ok(lowered);
        }
        (None, false) => lowerer.lower_expansion(&schema, &expansion, wrapped_position)?,
        (None, true) => lowerer.lower_schema(&schema, wrapped_position)?,
    };
    wrap_root(lowerer.get_context(), inner)
}

/// Returns the variant of a root whose alternatives all merge into one plain object.
fn find_single_object<'t, 'a>(
    context: &mut Context<'_, 'a>,
    expansion: &'t Expansion,
) -> AttemptResult<Option<Variant<'t, 'a>>> {
    if unite_types(&expansion.alternatives) != Types::OBJECT {
        return Ok(None);
    }
    let (alternatives, position): (Vec<_>, _) =
        (expansion.alternatives.iter().collect(), Position::default());
    let has_enum =
        alternatives.iter().any(|alternative| alternative.find_enum_members(context.get_graph()).is_some());
    let mut shapes = merge_object_shapes(context, &alternatives, expansion.may_overlap, position)?;
    let only = shapes.pop().filter(|_| shapes.is_empty() && !has_enum);
    let variant = only.and_then(|shape| Variant::from_object_shape(context, shape, position).ok());
    Ok(variant.filter(|variant| matches!(variant.kind, VariantKind::Object(_))))
}

/// Whether the dialect accepts the root with only `type: "object"` added.
fn can_pass_root_through(graph: &Graph, rules: &Rules) -> bool {
    let root = &graph[graph.get_root()];
    let combinators = [Applicator::AllOf, Applicator::AnyOf, Applicator::OneOf, Applicator::Not];
    let has_combinator = root.enum_values.is_some()
        || combinators.iter().any(|applicator| root.get_link(*applicator).is_some());
    let is_untyped_object =
        root.types == Types::ALL && !has_combinator && root.get_link(Applicator::Items).is_none();
    // A type that is added to the root would also apply to every reference to the root.
    let is_object = root.types == Types::OBJECT || (is_untyped_object && root.use_count == 1);
    rules.allows_any_keyword
        && is_object
        && (rules.allows_root_combinators || !has_combinator)
        && rules
            .root_property_names
            .is_none_or(|rule| root.get_properties().all(|(name, _)| rule.allows_name(name)))
}

/// The last fallback: the entire schema as the one property of a wrapper object.
fn lower_oversized_root<'a>(lowerer: &mut Lowerer<'_, 'a>) -> AttemptResult<LoweredSchema<'a>> {
    let (schema, context) = (create_root_disjunction(), lowerer.get_context());
    let inner = if context.get_rules().allows_any_keyword {
        lowerer.lower_schema(&schema, Position::default())?
    } else {
        let types = context.get_graph()[Graph::ENTRY].allowed_types;
        lower_to_json_text(context, &schema, types, JsonTextReason::TooLarge, Path::ROOT)
    };
    wrap_root(lowerer.get_context(), inner)
}

fn wrap_root<'a>(
    context: &mut Context<'_, 'a>,
    inner: LoweredSchema<'a>,
) -> AttemptResult<LoweredSchema<'a>> {
    context.record_change(Path::ROOT, ChangeCode::RootWrapped, "");
    wrap_schema(context, inner, None, Path::ROOT)
}
