//! Adds annotations and assertions to a lowered schema: as keywords where the dialect supports them, and
//! otherwise as sentences in the description.

use super::alternatives::Alternative;
use super::attempt::AttemptResult;
use super::change::ChangeCode;
use super::context::Context;
use super::descriptions::{
    EmbeddedStyle, format_constraint_sentence, is_format_pattern, is_safe_integer_bound,
};
use super::lowered::LoweredSchema;
use super::object_shape::MergedObjectShape;
use super::variants::{Variant, VariantKind};
use crate::json::{Member, Path, Value, object};
use crate::schema::{Applicator, ApplicatorRole, Emitter, Keywords, Link, Node, NodeId, Types};

/// Whether the annotations of node `id` apply to every non-null alternative.
fn is_shared_annotation(id: NodeId, alternatives: &[Alternative]) -> bool {
    alternatives.iter().all(|other| other.types == Types::NULL || other.annotated.contains(&id))
}

/// Adds the annotations that all `alternatives` share: descriptions first, `default` and `examples` last.
pub(super) fn add_shared_annotations<'a>(
    context: &Context<'_, 'a>,
    lowered: &mut LoweredSchema<'a>,
    alternatives: &[Alternative],
) {
    let first_non_null = alternatives.iter().find(|alternative| alternative.types != Types::NULL);
    let Some(first) = first_non_null.or(alternatives.first()) else { return };
    let (graph, arena) = (context.get_graph(), context.get_arena());
    let shared_nodes =
        first.annotated.iter().filter(|id| is_shared_annotation(**id, alternatives)).map(|id| &graph[*id]);
    let mut inserted_count = 0;
    for text in shared_nodes.clone().filter_map(|node| node.get_annotation("description")?.as_str()) {
        if !text.is_empty() && !lowered.sentences.contains(&text) {
            lowered.sentences.insert(inserted_count, text);
            inserted_count += 1;
        }
    }
    for (keyword, label) in [("default", "Default"), ("examples", "Examples")] {
        match shared_nodes.clone().find_map(|node| node.get_annotation(keyword)) {
            Some(Value::Null) => lowered.default_is_null = true,
            Some(value) => lowered.sentences.push(arena.alloc_str(&format!("{label}: {value}"))),
            None => {}
        }
    }
}

/// Prepends the descriptions that apply to `variant` but not to all `alternatives` of the value.
pub(super) fn add_variant_descriptions<'a>(
    context: &mut Context<'_, 'a>,
    lowered: &mut LoweredSchema<'a>,
    variant: &Variant<'_, 'a>,
    alternatives: &[Alternative],
) -> AttemptResult<()> {
    const MAX_COMPARED: usize = 64;
    if alternatives.len() <= 1 {
        return Ok(());
    }
    let (graph, arena) = (context.get_graph(), context.get_arena());
    let mut sentences: Vec<&str> = Vec::new();
    for alternative in &variant.alternatives {
        let constant =
            alternative.get_unconditional_nodes(graph).find_map(|node| node.get_assertion("const"));
        let get_text = |id: &NodeId| {
            graph[*id]
                .get_annotation("description")
                .or(constant.and(graph[*id].get_annotation("title")))?
                .as_str()
        };
        let own_ids = alternative.annotated.iter().filter(|id| !is_shared_annotation(**id, alternatives));
        for text in own_ids.filter_map(get_text) {
            context
                .get_budget()
                .consume_copy_work(Value::Array(&[text.into(), constant.unwrap_or_default()]))?;
            let sentence = constant.map_or(text, |constant| arena.alloc_str(&format!("{constant}: {text}")));
            if !sentences.iter().take(MAX_COMPARED).any(|previous| *previous == sentence) {
                sentences.push(sentence);
            }
        }
    }
    lowered.sentences.splice(..0, sentences);
    Ok(())
}

/// Adds the assertions of `variant`. If it merges several alternatives, they are all described as an `anyOf`.
pub(super) fn add_variant_assertions<'a>(
    context: &mut Context<'_, 'a>,
    lowered: &mut LoweredSchema<'a>,
    variant: &Variant<'_, 'a>,
    path: Path<'a>,
) -> AttemptResult<()> {
    let arena = context.get_arena();
    if let [only] = variant.alternatives[..] {
        let described = partition_assertions(context, only, variant, Some(&mut lowered.keywords))?;
        lowered
            .sentences
            .extend((!described.is_empty()).then(|| format_constraint_sentence(&described, arena)));
        return Ok(());
    }
    let mut branches: Vec<Vec<Member>> = (variant.alternatives.iter())
        .map(|alternative| partition_assertions(context, alternative, variant, None))
        .collect::<AttemptResult<_>>()?;
    if let VariantKind::Object(merged) = &variant.kind {
        context.record_change(path, ChangeCode::UnionMerged, "");
        add_branch_differences(context, merged, &mut branches);
    }
    if branches.iter().all(|branch| !branch.is_empty()) {
        let any_of = Value::array(arena, branches.iter().map(|branch| Value::object(arena, branch)));
        lowered.sentences.push(format_constraint_sentence(&[("anyOf", any_of)], arena));
    }
    Ok(())
}

/// Adds to each of `branches` the discriminator values and required properties of its shape in `merged`.
fn add_branch_differences<'a>(
    context: &Context<'_, 'a>,
    merged: &MergedObjectShape<'_, 'a>,
    branches: &mut [Vec<Member<'a>>],
) {
    const MAX_COMPARED: usize = 8;
    let (graph, arena) = (context.get_graph(), context.get_arena());
    for (shape, branch) in merged.shapes.iter().zip(branches) {
        let describe_discriminator = |name: &&'a str| {
            let values = shape.find_discriminator_values(graph, name)?;
            let differs = (merged.shapes.iter().take(MAX_COMPARED))
                .any(|other| other.find_discriminator_values(graph, name) != Some(values));
            differs.then(|| (*name, object!(arena, "enum" => Value::Array(values))))
        };
        let properties: Vec<Member> = shape.names.iter().filter_map(describe_discriminator).collect();
        branch.extend((!properties.is_empty()).then(|| ("properties", Value::object(arena, &properties))));
        let required = shape.required.iter().filter(|name| !merged.required.contains(name));
        let required = Value::array(arena, required.map(|name| (*name).into()));
        branch.extend((!required.items().is_empty()).then_some(("required", required)));
    }
}

/// Appends the supported assertions of `alternative` to `keywords`, and returns those that must be described.
fn partition_assertions<'a>(
    context: &mut Context<'_, 'a>,
    alternative: &Alternative,
    variant: &Variant,
    mut keywords: Option<&mut Keywords<'a>>,
) -> AttemptResult<Vec<Member<'a>>> {
    let graph = context.get_graph();
    let is_enum = matches!(variant.kind, VariantKind::Enum(_) | VariantKind::StringEnum(_));
    // An assertion on the original value, such as `maxProperties`, need not hold for a restructured one.
    let is_restructured = !matches!(
        variant.kind,
        VariantKind::Scalar | VariantKind::Enum(_) | VariantKind::Array | VariantKind::PrefixItems
    );
    let mut described = Vec::new();
    for node in alternative.get_unconditional_nodes(graph) {
        let start_index = described.len();
        for &(keyword, value) in node.assertions {
            let is_redundant = match keyword {
                "enum" | "const" => is_enum,
                "minimum" | "maximum" => is_safe_integer_bound(keyword, value),
                _ => !Types::constrained_by(keyword).intersects(variant.types),
            };
            match &mut keywords {
                _ if is_redundant => {}
                Some(keywords)
                    if !is_restructured && try_reserve_assertion(context, keyword, value, keywords) =>
                {
                    context.get_budget().add_bytes(value.as_str().map_or(0, str::len));
                    keywords.push((keyword, value));
                }
                _ if context.omits_format_patterns() && is_format_pattern(node, keyword) => {
                    context.record_change(node.path, ChangeCode::PatternOmitted, "")
                }
                _ => described.push((keyword, value)),
            }
        }
        describe_links(
            context,
            node,
            &|link| needs_description(node, link.applicator, variant),
            &mut described,
        )?;
        if context.is_recording_changes() && described.len() > start_index {
            let names: Vec<_> = described[start_index..].iter().map(|member| member.0).collect();
            context.record_change(
                node.path,
                ChangeCode::Described,
                context.get_arena().alloc_str(&names.join(", ")),
            );
        }
    }
    let is_union = |link: &Link| link.applicator.get_role() == ApplicatorRole::Branch;
    for &id in &alternative.unexpanded {
        describe_links(context, &graph[id], &is_union, &mut described)?;
    }
    context.get_budget().consume_copy_work(Value::Object(&described))?;
    Ok(described)
}

/// Whether the assertion can be a keyword next to `siblings`. If so, reserves the budget that it needs.
fn try_reserve_assertion(context: &mut Context, keyword: &str, value: Value, siblings: &[Member]) -> bool {
    let rules = context.get_rules();
    match keyword {
        "enum" | "const" => false,
        _ if !rules.supports_assertion(keyword, value) || Value::Object(siblings).get(keyword).is_some() => {
            false
        }
        "pattern" => (value.as_str().and_then(|source| context.get_graph().get_pattern(source)))
            .is_some_and(|pattern| rules.patterns.allows_pattern(pattern)),
        "maxItems" if rules.schema_budget.max_items < usize::MAX => {
            context.get_budget().try_reserve_max_items(value.as_f64().unwrap_or_default() as usize)
        }
        _ => true,
    }
}

/// Appends to `described` the applicators of `node` that pass `is_selected`, and the definitions they use.
fn describe_links<'a>(
    context: &mut Context<'_, 'a>,
    node: &Node<'a>,
    is_selected: &dyn Fn(&Link) -> bool,
    described: &mut Vec<Member<'a>>,
) -> AttemptResult<()> {
    if !node.links.iter().any(is_selected) {
        return Ok(());
    }
    let graph = context.get_graph();
    context.get_budget().consume_work(graph.get_nodes().len())?;
    let style = EmbeddedStyle { omits_format_patterns: context.omits_format_patterns() };
    let mut emitter = Emitter::new(graph, context.get_arena(), style);
    described
        .extend(node.links.iter().filter(|link| is_selected(link)).map(|link| emitter.emit_link(link, 0)));
    described.extend(emitter.emit_definitions());
    Ok(())
}

/// Whether `applicator` of `node` imposes a constraint that the structure of `variant` does not express.
fn needs_description(node: &Node, applicator: Applicator, variant: &Variant) -> bool {
    use Applicator::*;
    let is_tuple = matches!(variant.kind, VariantKind::Tuple | VariantKind::PrefixItems);
    match applicator {
        AllOf | AnyOf | OneOf | Properties | AdditionalProperties | UnevaluatedProperties => false,
        _ if !Types::constrained_by(applicator.as_str()).intersects(variant.types) => false,
        PrefixItems => !is_tuple,
        Items => !is_tuple && (node.get_link(PrefixItems).is_some() || variant.alternatives.len() > 1),
        _ => true,
    }
}
