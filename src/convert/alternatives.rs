//! Expands the references, `allOf` and unions that apply to one value into disjunctive normal form.

use super::attempt::AttemptResult;
use super::change::ChangeCode;
use super::context::Context;
use crate::json::Value;
use crate::schema::{Applicator, ApplicatorRole, Graph, Link, Node, NodeId, Types};

/// A union that would multiply the number of alternatives beyond this moves to the description instead.
const MAX_PRODUCT: usize = 64;

/// A node that applies only to some values. It cannot narrow the wire schema, but may add property names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ConditionalNode {
    pub id: NodeId,
    /// It is part of an `if` or a `contains`, so its names count even for a value that does not satisfy it.
    pub is_condition: bool,
}

/// Nodes that all apply to one value. An empty conjunction allows any value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Conjunction {
    pub unconditional: Vec<NodeId>,
    pub conditional: Vec<ConditionalNode>,
}

impl Conjunction {
    pub fn from_ids(unconditional: Vec<NodeId>) -> Self {
        Self { unconditional, conditional: Vec::new() }
    }

    /// False if one of its nodes rejects every value.
    pub fn may_be_satisfiable(&self, graph: &Graph) -> bool {
        self.unconditional.iter().all(|id| graph[*id].allowed_types != Types::NONE)
    }

    pub fn may_allow_null(&self, graph: &Graph) -> bool {
        self.unconditional.iter().all(|id| graph[*id].allowed_types.contains(Types::NULL))
    }
}

/// The schema of one position: a value must satisfy one of these conjunctions.
pub(super) type Disjunction = Vec<Conjunction>;

/// Collects `conjunctions`, omitting duplicates of the first `MAX_COMPARED`.
pub(super) fn collect_disjunction(conjunctions: impl Iterator<Item = Conjunction>) -> Disjunction {
    const MAX_COMPARED: usize = 64;
    let mut disjunction = Disjunction::new();
    for conjunction in conjunctions {
        if !disjunction.iter().take(MAX_COMPARED).any(|previous| *previous == conjunction) {
            disjunction.push(conjunction);
        }
    }
    disjunction
}

pub(super) fn allows_any_value(graph: &Graph, schema: &Disjunction) -> bool {
    let is_unconstrained = |id: &NodeId| graph[graph.resolve_alias(*id)].accepts_any_value();
    schema.iter().any(|conjunction| conjunction.unconditional.iter().all(is_unconstrained))
}

/// An expanded conjunction: each node contributes only its own keywords, not its in-place subschemas.
#[derive(Clone, Debug)]
pub(super) struct Alternative {
    pub types: Types,
    pub nodes: Conjunction,
    /// The nodes that have annotations, outermost first.
    pub annotated: Vec<NodeId>,
    /// The nodes whose unions were not expanded.
    pub unexpanded: Vec<NodeId>,
    has_explicit_type: bool,
}

impl Alternative {
    pub fn get_unconditional_nodes<'g, 'a>(
        &'g self,
        graph: &'g Graph<'a>,
    ) -> impl Iterator<Item = &'g Node<'a>> + Clone {
        self.nodes.unconditional.iter().map(|id| &graph[*id])
    }

    pub fn get_conditional_nodes<'g, 'a>(
        &'g self,
        graph: &'g Graph<'a>,
    ) -> impl Iterator<Item = &'g Node<'a>> + Clone {
        self.nodes.conditional.iter().map(|node| &graph[node.id])
    }

    /// The members of its shortest `enum` or `const` that have one of its types.
    pub fn find_enum_members<'a>(&self, graph: &Graph<'a>) -> Option<Vec<Value<'a>>> {
        let enums = self.get_unconditional_nodes(graph).filter_map(|node| node.enum_values);
        let shortest = enums.min_by_key(|members| members.len())?;
        Some(shortest.iter().copied().filter(|member| self.types.allows_value(member)).collect())
    }

    /// The tightest bound for `keyword`, which is `minItems` or `maxItems`.
    pub fn find_item_bound(&self, graph: &Graph, keyword: &str) -> Option<usize> {
        let bounds = self
            .get_unconditional_nodes(graph)
            .filter_map(|node| Some(node.get_assertion(keyword)?.as_f64()? as usize));
        if keyword.starts_with("min") { bounds.max() } else { bounds.min() }
    }
}

/// All the alternatives of one value.
#[derive(Debug)]
pub(super) struct Expansion {
    pub alternatives: Vec<Alternative>,
    /// An object may match several alternatives, and may then have the properties of all of them.
    pub may_overlap: bool,
}

pub(super) fn unite_types<'t>(alternatives: impl IntoIterator<Item = &'t Alternative>) -> Types {
    alternatives.into_iter().fold(Types::NONE, |types, alternative| types | alternative.types)
}

/// Expands `schema`. An alternative whose keywords imply no type gets `fallback_types`.
pub(super) fn expand_schema(
    context: &mut Context,
    schema: &Disjunction,
    fallback_types: Types,
) -> AttemptResult<Expansion> {
    let mut expander = Expander { context, may_overlap: schema.len() > 1 };
    let mut alternatives = Vec::new();
    for conjunction in schema {
        alternatives.append(&mut expander.expand_conjunction(conjunction)?);
    }
    for alternative in alternatives.iter_mut().filter(|alternative| !alternative.has_explicit_type) {
        expander.infer_type(alternative, fallback_types);
    }
    Ok(Expansion { alternatives, may_overlap: expander.may_overlap })
}

struct Expander<'c, 'g, 'a> {
    context: &'c mut Context<'g, 'a>,
    may_overlap: bool,
}

impl Expander<'_, '_, '_> {
    fn expand_conjunction(&mut self, conjunction: &Conjunction) -> AttemptResult<Vec<Alternative>> {
        let (nodes, annotated, unexpanded) = Default::default();
        let mut alternatives =
            vec![Alternative { types: Types::ALL, nodes, annotated, unexpanded, has_explicit_type: false }];
        for &id in &conjunction.unconditional {
            self.add_unconditional_node(&mut alternatives, id)?;
        }
        for &node in &conjunction.conditional {
            self.add_conditional_node(&mut alternatives, node)?;
        }
        Ok(alternatives)
    }

    fn add_unconditional_node(
        &mut self,
        alternatives: &mut Vec<Alternative>,
        id: NodeId,
    ) -> AttemptResult<()> {
        let graph = self.context.get_graph();
        let node = &graph[id];
        let work = alternatives.iter().map(|alternative| 1 + alternative.nodes.unconditional.len()).sum();
        self.context.get_budget().consume_work(work)?;
        let is_combinator = |link: &Link| {
            matches!(link.applicator.get_role(), ApplicatorRole::Conjunct | ApplicatorRole::Branch)
        };
        let has_own_keywords =
            !node.assertions.is_empty() || !node.required.is_empty() || !node.links.iter().all(is_combinator);
        alternatives.retain_mut(|alternative| {
            alternative.types = alternative.types & node.allowed_types;
            alternative.has_explicit_type |= node.types != Types::ALL || node.enum_values.is_some();
            alternative.annotated.extend((!node.annotations.is_empty()).then_some(id));
            if has_own_keywords && !alternative.nodes.unconditional.contains(&id) {
                alternative.nodes.unconditional.push(id);
            }
            alternative.types != Types::NONE
        });
        for link in node.links {
            match link.applicator.get_role() {
                ApplicatorRole::Conjunct => {
                    let code = if node.get_alias_target().is_some() {
                        ChangeCode::RefInlined
                    } else {
                        ChangeCode::AllOfMerged
                    };
                    self.context.record_change(node.path, code, "");
                    link.targets
                        .iter()
                        .try_for_each(|target| self.add_unconditional_node(alternatives, *target))?;
                }
                ApplicatorRole::Branch
                    if alternatives.len() == 1 || alternatives.len() * link.targets.len() <= MAX_PRODUCT =>
                {
                    if link.applicator == Applicator::OneOf {
                        self.context.record_change(node.path, ChangeCode::OneOfAsAnyOf, "");
                    } else {
                        let allows_object =
                            |branch: &&NodeId| graph[**branch].allowed_types.contains(Types::OBJECT);
                        self.may_overlap |= link.targets.iter().filter(allows_object).count() > 1;
                    }
                    let base = std::mem::take(alternatives);
                    for &branch in link.targets {
                        let mut narrowed = base.clone();
                        self.add_unconditional_node(&mut narrowed, branch)?;
                        alternatives.append(&mut narrowed);
                    }
                }
                _ => {
                    if is_combinator(link) {
                        alternatives.iter_mut().for_each(|alternative| alternative.unexpanded.push(id));
                    }
                    self.add_conditional_link(alternatives, link, false)?;
                }
            }
        }
        Ok(())
    }

    fn add_conditional_node(
        &mut self,
        alternatives: &mut [Alternative],
        node: ConditionalNode,
    ) -> AttemptResult<()> {
        let work = alternatives.iter().map(|alternative| 1 + alternative.nodes.conditional.len()).sum();
        self.context.get_budget().consume_work(work)?;
        for alternative in alternatives.iter_mut() {
            if !alternative.nodes.conditional.contains(&node) {
                alternative.nodes.conditional.push(node);
            }
        }
        let links = self.context.get_graph()[node.id].links;
        links.iter().try_for_each(|link| self.add_conditional_link(alternatives, link, node.is_condition))
    }

    fn add_conditional_link(
        &mut self,
        alternatives: &mut [Alternative],
        link: &Link,
        is_in_condition: bool,
    ) -> AttemptResult<()> {
        let is_condition = match link.applicator.get_role() {
            ApplicatorRole::Child | ApplicatorRole::Negation => return Ok(()),
            role => is_in_condition || role == ApplicatorRole::Condition,
        };
        link.targets
            .iter()
            .try_for_each(|&id| self.add_conditional_node(alternatives, ConditionalNode { id, is_condition }))
    }

    /// By the specification, `{ "properties": ... }` also allows any string. An author who declares
    /// properties or items never intends that, whereas one who only constrains them may.
    fn infer_type(&mut self, alternative: &mut Alternative, fallback_types: Types) {
        let mut implied_types = Types::NONE;
        for node in alternative.get_unconditional_nodes(self.context.get_graph()) {
            for (is_implied, types) in
                [(node.lists_properties(), Types::OBJECT), (node.get_item(0).is_some(), Types::ARRAY)]
            {
                if is_implied {
                    implied_types = implied_types | types;
                    self.context.record_change(node.path, ChangeCode::TypeAssumed, "");
                }
            }
        }
        let inferred =
            alternative.types & if implied_types == Types::NONE { fallback_types } else { implied_types };
        if inferred != Types::NONE {
            alternative.types = inferred;
        }
    }
}
