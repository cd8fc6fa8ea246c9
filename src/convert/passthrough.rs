//! For dialects that accept any keyword: emits the normal form with minimal changes.

use bumpalo::Bump;

use super::alternatives::{Conjunction, Disjunction};
use super::attempt::estimate_node_bytes;
use super::change::{Change, ChangeCode, ChangeLog};
use super::descriptions::{
    append_description, format_constraint_sentence, is_format_pattern, is_safe_integer_bound,
};
use crate::json::{Member, Value};
use crate::provider::{Rules, table};
use crate::schema::{Applicator, EmitStyle, Emitter, Graph, Keywords, Node, Types};

/// References are inlined only if that adds at most this much to the estimated size of the schema.
const MAX_INLINING_BYTES: usize = 16 << 10;

pub(super) type PassthroughEmitter<'g, 'a> = Emitter<'g, 'a, PassthroughStyle<'g, 'a>>;

pub(super) struct PassthroughStyle<'g, 'a> {
    graph: &'g Graph<'a>,
    arena: &'a Bump,
    rules: &'g Rules,
    changes: ChangeLog<'a>,
    has_unsupported_pattern: bool,
    /// `oneOf` is written as `anyOf`.
    renames_one_of: bool,
    inlines_references: bool,
}

impl<'a> EmitStyle<'a> for PassthroughStyle<'_, 'a> {
    fn keeps_annotation(&self, _: &str) -> bool {
        true
    }

    fn should_hoist(&self, node: &Node<'a>) -> bool {
        // A description that is embedded in another is escaped again, so nesting them doubles the size each time.
        (self.has_unsupported_pattern && may_describe_subschemas(node))
            || (!self.inlines_references && ().should_hoist(node))
    }

    fn finalize_keywords(&mut self, node: &Node<'a>, keywords: &mut Keywords<'a>) {
        if self.renames_one_of
            && node.get_link(Applicator::AnyOf).is_none()
            && let Some(one_of) = keywords.iter_mut().find(|member| member.0 == "oneOf")
        {
            one_of.0 = "anyOf";
            self.changes.record_change(node.path, ChangeCode::OneOfAsAnyOf, "");
        }
        if self.has_unsupported_pattern {
            self.describe_unsupported_patterns(node, keywords);
        }
        if self.rules.may_drop_keywords {
            self.restate_assertions(node, keywords);
        }
        if self.rules.is_draft_7 {
            rename_for_draft_7(keywords, self.arena);
        }
        let is_array = node.types.contains(Types::ARRAY) && node.types != Types::ALL;
        if is_array && self.rules.requires_array_items && Value::Object(keywords).get("items").is_none() {
            keywords.push(("items", Value::EMPTY_OBJECT));
            self.changes.record_change(node.path, ChangeCode::ItemsAdded, "");
        }
    }
}

impl<'g, 'a> PassthroughStyle<'g, 'a> {
    pub fn new(graph: &'g Graph<'a>, rules: &'g Rules, explain: bool, arena: &'a Bump) -> Self {
        let has_unsupported_pattern = rules.allows_any_keyword
            && graph.get_patterns().any(|pattern| !rules.patterns.allows_pattern(pattern));
        let must_stay_exact =
            |node: &Node| may_describe_subschemas(node) || node.get_assertion("maxContains").is_some();
        let renames_one_of = has_unsupported_pattern
            || (rules.may_drop_keywords && !graph.get_nodes().iter().any(must_stay_exact));
        Self {
            graph,
            arena,
            rules,
            changes: ChangeLog::new(explain),
            has_unsupported_pattern,
            renames_one_of,
            inlines_references: rules.may_drop_keywords && can_inline_references(graph),
        }
    }

    pub fn into_changes(self) -> Vec<Change<'a>> {
        self.changes.into_distinct_changes()
    }

    /// Repeats the assertions of `node` in its description, which no server drops.
    fn restate_assertions(&mut self, node: &Node<'a>, keywords: &mut Keywords<'a>) {
        let needs_restating = |&(keyword, value): &Member| {
            keyword != "enum" && !is_safe_integer_bound(keyword, value) && !is_format_pattern(node, keyword)
        };
        let assertions: Vec<Member> = node.assertions.iter().copied().filter(needs_restating).collect();
        if !assertions.is_empty() {
            append_description(keywords, &[format_constraint_sentence(&assertions, self.arena)], self.arena);
        }
        for (keyword, _) in assertions {
            self.changes.record_change(node.path, ChangeCode::Restated, keyword);
        }
    }

    /// Moves patterns that the provider cannot compile into the description. That loosens a subschema, so
    /// the keywords under which a looser subschema can reject more values must move too.
    fn describe_unsupported_patterns(&mut self, node: &Node<'a>, keywords: &mut Keywords<'a>) {
        let is_unsupported = |source: &str| {
            self.graph.get_pattern(source).is_some_and(|pattern| !self.rules.patterns.allows_pattern(pattern))
        };
        let schema = Value::Object(keywords);
        let moves_pattern = schema.get_or_null("pattern").as_str().is_some_and(is_unsupported);
        let moves_key_patterns =
            schema.get_or_null("patternProperties").members().iter().any(|member| is_unsupported(member.0));

        let must_move = |member: &Member| match member.0 {
            "pattern" => moves_pattern,
            "patternProperties" | "additionalProperties" => moves_key_patterns,

            "not" => node.types != Types::NONE,
            "oneOf"
            | "if"
            | "then"
            | "else"
            | "maxContains"
            | "unevaluatedProperties"
            | "unevaluatedItems" => true,
            _ => false,
        };

        let described: Vec<Member> = keywords.iter().copied().filter(must_move).collect();
        if let Some(&(first_keyword, _)) = described.first() {
            keywords.retain(|member| !must_move(member));
            append_description(keywords, &[format_constraint_sentence(&described, self.arena)], self.arena);
            self.changes.record_change(node.path, ChangeCode::Described, first_keyword);
        }
    }
}

/// Whether `node` has an applicator that may move to the description when a subschema is loosened.
fn may_describe_subschemas(node: &Node) -> bool {
    use Applicator::*;
    node.links.iter().any(|link| match link.applicator {
        OneOf => node.get_link(AnyOf).is_some(),
        Not | If | Then | Else | PatternProperties | UnevaluatedProperties | UnevaluatedItems => true,
        _ => false,
    })
}

/// Whether inlining every reference is within [`MAX_INLINING_BYTES`], which a recursive schema never is.
fn can_inline_references(graph: &Graph) -> bool {
    let node_bytes: Vec<usize> = graph.get_nodes().iter().map(estimate_node_bytes).collect();
    let mut remaining_bytes = MAX_INLINING_BYTES + node_bytes.iter().sum::<usize>();
    let mut pending = vec![Graph::ENTRY];
    while let Some(id) = pending.pop() {
        let Some(rest) = remaining_bytes.checked_sub(node_bytes[id]) else { return false };
        remaining_bytes = rest;
        pending.extend(graph[id].links.iter().flat_map(|link| link.targets));
    }
    true
}

/// Renames the keywords that have different names in draft 7.
fn rename_for_draft_7<'a>(keywords: &mut Keywords<'a>, arena: &'a Bump) {
    let is_tuple = Value::Object(keywords).get("prefixItems").is_some();
    let mut dependencies: Vec<Member> = Vec::new();
    keywords.retain(|(keyword, value)| {
        let is_new_key = |member: &Member| Value::Object(&dependencies).get(member.0).is_none();
        let can_merge = matches!(*keyword, "dependentRequired" | "dependentSchemas")
            && value.members().iter().all(is_new_key);
        if can_merge {
            dependencies.extend_from_slice(value.members());
        }
        !can_merge
    });
    if !dependencies.is_empty() {
        keywords.push(("dependencies", Value::object(arena, &dependencies)));
    }
    for (keyword, _) in keywords.iter_mut().filter(|_| is_tuple) {
        *keyword = match *keyword {
            "prefixItems" => "items",
            "items" => "additionalItems",
            other => other,
        };
    }
}

/// Writes the normal form as a self-contained schema of draft 2020-12 or draft 7.
pub fn write_standard_schema<'a>(graph: &Graph<'a>, is_draft_7: bool, arena: &'a Bump) -> Value<'a> {
    let rules = Rules { is_draft_7, ..table::STANDARD };
    let style = PassthroughStyle::new(graph, &rules, false, arena);
    Value::Object(Emitter::new(graph, arena, style).emit_document(Graph::ENTRY).into_bump_slice())
}

/// Emits `schema` as an `anyOf` of `allOf`s, omitting either keyword where it would have one member.
pub(super) fn emit_disjunction<'a, S: EmitStyle<'a>>(
    emitter: &mut Emitter<'_, 'a, S>,
    schema: &Disjunction,
    arena: &'a Bump,
) -> Keywords<'a> {
    let combine = |keyword, mut operands: Vec<Keywords<'a>>| match operands.len() {
        0 | 1 => operands.pop().unwrap_or_else(|| Keywords::new_in(arena)),
        _ => {
            let schemas = operands.into_iter().map(|operand| Value::Object(operand.into_bump_slice()));
            bumpalo::vec![in arena; (keyword, Value::array(arena, schemas))]
        }
    };
    let emit_conjunction = |conjunction: &Conjunction| {
        combine("allOf", conjunction.unconditional.iter().map(|id| emitter.emit_node(*id, 0)).collect())
    };
    combine("anyOf", schema.iter().map(emit_conjunction).collect())
}
