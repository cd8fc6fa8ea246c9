//! Recursion and sharing: which containers are written once under `$defs` and referenced.

use std::collections::HashSet;

use bumpalo::Bump;

use super::alternatives::{Alternative, Conjunction};
use super::attempt::AttemptResult;
use super::change::ChangeCode;
use super::context::Context;
use super::json_text::{JsonTextReason, Structured};
use super::lowered::LoweredSchema;
use super::position::Position;
use crate::codec::Encoding;
use crate::json::{Member, Value};
use crate::provider::ReferenceSupport;
use crate::schema::{NodeId, Types, allocate_definition_name};

/// Two containers with equal keys have the same schema, apart from null.
#[derive(Clone, PartialEq)]
pub(super) struct ContainerKey(Vec<(Types, Conjunction)>);

impl ContainerKey {
    pub fn new(alternatives: &[Alternative]) -> Self {
        let non_null = alternatives.iter().filter(|alternative| alternative.types != Types::NULL);
        Self(
            non_null
                .map(|alternative| (alternative.types - Types::NULL, alternative.nodes.clone()))
                .collect(),
        )
    }

    fn get_node_ids(&self) -> impl Iterator<Item = NodeId> {
        self.0.iter().flat_map(|(_, nodes)| nodes.unconditional.iter().copied())
    }
}

/// A container that is being lowered.
struct Ancestor {
    key: ContainerKey,
    optional_depth: usize,
    /// The value of [`Definitions::back_reference_count`] when the container was entered.
    initial_back_reference_count: usize,
    definition_index: Option<usize>,
}

struct Definition<'a> {
    key: ContainerKey,
    name: &'a str,
    schema: Value<'a>,
    encoding: Encoding<'a>,
    /// No cycle passes through it.
    is_acyclic: bool,
}

pub(super) struct Definitions<'a> {
    definitions: Vec<Definition<'a>>,
    used_names: HashSet<&'a str>,
    ancestors: Vec<Ancestor>,
    /// The number of references written so far that may be part of a cycle.
    back_reference_count: usize,
    /// A container that is used more than once becomes a definition, even if it is not recursive.
    shares_reused: bool,
}

impl<'a> Definitions<'a> {
    pub fn new(shares_reused: bool) -> Self {
        let (definitions, used_names, ancestors) = Default::default();
        Self { definitions, used_names, ancestors, back_reference_count: 0, shares_reused }
    }

    /// Returns a reference if `key` is that of an ancestor or of a usable definition, and otherwise `None`.
    pub fn find_reference(
        &mut self,
        context: &mut Context<'_, 'a>,
        key: &ContainerKey,
        position: Position,
    ) -> AttemptResult<Option<Structured<LoweredSchema<'a>>>> {
        let support = context.get_rules().references;
        context.get_budget().consume_work(key.0.len() * (self.ancestors.len() + self.definitions.len()))?;
        let is_optional_within =
            |ancestor: &Ancestor| position.get_optional_depth() > ancestor.optional_depth;
        if let Some(ancestor_index) = self.ancestors.iter().position(|ancestor| ancestor.key == *key) {
            let is_supported = support == ReferenceSupport::Any
                || (support == ReferenceSupport::OptionalCycles
                    && is_optional_within(&self.ancestors[ancestor_index]));
            if !is_supported {
                return Ok(Some(Err(JsonTextReason::Recursive)));
            }
            let index = self.reserve_definition(context, ancestor_index);
            self.back_reference_count += 1;
            return Ok(Some(Ok(self.create_reference(index, context.get_arena()))));
        }
        // Referencing a definition from a new position must not create an unsupported cycle.
        let allows_cycle =
            support == ReferenceSupport::Any || self.ancestors.last().is_some_and(is_optional_within);
        let is_usable =
            |definition: &Definition| definition.key == *key && (allows_cycle || definition.is_acyclic);
        let Some(index) = self.definitions.iter().position(is_usable) else { return Ok(None) };
        self.back_reference_count += usize::from(!self.definitions[index].is_acyclic);
        Ok(Some(Ok(self.create_reference(index, context.get_arena()))))
    }

    /// Makes the container `key` an ancestor until [`Self::exit_container`] is called.
    pub fn enter_container(&mut self, key: ContainerKey, position: Position) {
        self.ancestors.push(Ancestor {
            key,
            optional_depth: position.get_optional_depth(),
            initial_back_reference_count: self.back_reference_count,
            definition_index: None,
        });
    }

    /// Ends the innermost container. Returns `result`, or a reference to it if it becomes a definition.
    pub fn exit_container(
        &mut self,
        context: &mut Context<'_, 'a>,
        result: Structured<LoweredSchema<'a>>,
        position: Position,
    ) -> Structured<LoweredSchema<'a>> {
        let (graph, innermost_index) = (context.get_graph(), self.ancestors.len() - 1);
        let is_reused =
            || self.ancestors[innermost_index].key.get_node_ids().any(|id| graph[id].use_count > 1);
        if self.shares_reused && !position.is_root() && result.is_ok() && is_reused() {
            self.reserve_definition(context, innermost_index);
        }
        let container = self.ancestors.remove(innermost_index);
        let lowered = result?;
        let Some(index) = container.definition_index else { return Ok(lowered) };
        let definition = &mut self.definitions[index];
        definition.is_acyclic = self.back_reference_count == container.initial_back_reference_count;
        definition.encoding = lowered.encoding;
        definition.schema = lowered.clone().into_value(context);
        // The root must be an object rather than a reference, so it also remains inline.
        Ok(if position.is_root() { lowered } else { self.create_reference(index, context.get_arena()) })
    }

    /// The `$defs` keyword, if there are any definitions.
    pub fn create_defs_keyword(&self, arena: &'a Bump) -> Option<Member<'a>> {
        let members = self.definitions.iter().map(|definition| (definition.name, definition.schema));
        (!self.definitions.is_empty()).then(|| ("$defs", Value::Object(arena.alloc_slice_fill_iter(members))))
    }

    /// The targets of [`Encoding::Shared`], by index.
    pub fn collect_encodings(&self, arena: &'a Bump) -> &'a [Encoding<'a>] {
        arena.alloc_slice_fill_iter(self.definitions.iter().map(|definition| definition.encoding))
    }

    /// Returns the index of an ancestor's definition, and adds an empty one if it has none yet.
    fn reserve_definition(&mut self, context: &mut Context<'_, 'a>, ancestor_index: usize) -> usize {
        let Ancestor { key, definition_index, .. } = &mut self.ancestors[ancestor_index];
        *definition_index.get_or_insert_with(|| {
            let node = &context.get_graph()[key.get_node_ids().next().unwrap_or_default()];
            let name = allocate_definition_name(node, &mut self.used_names, context.get_arena());
            context.get_budget().reserve_definition_name(name);
            context.record_change(node.path, ChangeCode::RefKept, "");
            self.definitions.push(Definition {
                key: key.clone(),
                name,
                schema: Value::Null,
                encoding: Encoding::Identity,
                is_acyclic: false,
            });
            self.definitions.len() - 1
        })
    }

    fn create_reference(&self, index: usize, arena: &'a Bump) -> LoweredSchema<'a> {
        let pointer = &*arena.alloc_str(&["#/$defs/", self.definitions[index].name].concat());
        LoweredSchema::new(bumpalo::vec![in arena; ("$ref", pointer.into())], Encoding::Shared(index))
    }
}
