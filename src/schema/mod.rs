//! Loads a schema of any draft into a normalized graph, and validates values against it with the `jsonschema`
//! crate.

mod analyze;
mod applicable;
mod applicator;
mod branch;
mod closed_objects;
mod delegation;
mod discriminator;
mod emit;
mod error;
mod formats;
mod graph;
mod instance;
mod keywords;
mod load;
mod object_keys;
mod pattern;
mod resolve;
mod types;
mod validation_cache;
mod validator;

use std::sync::OnceLock;

use bumpalo::Bump;
use jsonschema::{PatternCache, Validator};
use self_cell::{MutBorrow, self_cell};

pub use applicable::Applicable;
pub use applicator::{Applicator, ApplicatorRole, SubschemaKeyword};
pub use delegation::Delegation;
pub use discriminator::{Discriminator, equals_ignoring_case, matches_discriminator};
pub use emit::{EmitStyle, Emitter, Keywords, allocate_definition_name, create_type_keyword, set_keyword};
pub use error::SchemaError;
pub use formats::FormatMode;
pub use graph::{Graph, Link, Node, NodeId};
pub use load::{SCHEMA_LIMITS, check_definitions, load_graph, parse_schema};
pub use object_keys::{ObjectClosure, get_declared_keys, get_listed_keys};
pub use pattern::Pattern;
pub use types::Types;
pub use validation_cache::ValidationCache;

use crate::budget;
use crate::json::Value;
use instance::Instances;

self_cell! {
    struct OwnedGraph {
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Graph,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    Invalid,
    /// The value may have unknown keys.
    Valid,
    ValidWithoutUnknownKeys,
}

/// A loaded and compiled schema.
pub struct Schema {
    owned_graph: OwnedGraph,
    formats: FormatMode,
    pattern_cache: PatternCache,
    /// Validates against the whole schema. This is the fast path.
    root_validator: Validator<Instances>,
    /// Whether `root_validator` also rejects unknown keys.
    closes_objects: bool,
    /// Validates against any single node. Compiled lazily, since most valid calls never need it.
    node_validator: OnceLock<Option<Validator<Instances>>>,
    descriptions: Box<[OnceLock<Box<str>>]>,
}

impl Schema {
    /// Loads and compiles `schema`. `documents` is a JSON object of the schemas that it may refer to,
    /// by URI.
    pub fn new(schema: &str, documents: &str, formats: FormatMode) -> Result<Self, SchemaError> {
        Self::with_delegation(schema, documents, formats, None)
    }

    /// Like [`Self::new`]. With a `delegation`, the validator skips what a schema library checks afterwards.
    pub fn with_delegation(
        schema: &str,
        documents: &str,
        formats: FormatMode,
        delegation: Option<Delegation>,
    ) -> Result<Self, SchemaError> {
        let owned_graph = OwnedGraph::try_new(MutBorrow::new(Bump::new()), |arena| {
            let arena: &Bump = arena.borrow_mut();
            let parse = |text| parse_schema(arena.alloc_str(text), arena);
            let mut graph = load_graph(parse(schema)?, parse(documents)?, arena)?;
            if let Some(delegation) = delegation {
                delegation::mark_delegated_nodes(&mut graph, delegation);
            }
            Ok::<_, SchemaError>(graph)
        })?;
        let pattern_cache = PatternCache::new();
        let graph = owned_graph.borrow_dependent();
        let closes_objects = graph.can_close_objects();
        let root_validator =
            validator::compile_root_validator(graph, formats, closes_objects, &pattern_cache)?;
        let descriptions = graph.get_nodes().iter().map(|_| OnceLock::new()).collect();
        Ok(Self {
            owned_graph,
            formats,
            pattern_cache,
            root_validator,
            closes_objects,
            node_validator: OnceLock::new(),
            descriptions,
        })
    }

    pub fn get_graph(&self) -> &Graph<'_> {
        self.owned_graph.borrow_dependent()
    }

    /// Returns `Invalid` if the work budget is exhausted.
    #[inline]
    pub fn validate_value(&self, value: &Value) -> Validity {
        match (self.root_validator.is_valid(value), self.closes_objects) {
            _ if budget::is_exhausted() => Validity::Invalid,
            (true, true) => Validity::ValidWithoutUnknownKeys,
            (true, false) => Validity::Valid,
            (false, true) if self.run_node_validator(self.get_graph().get_root(), value) => Validity::Valid,
            (false, _) => Validity::Invalid,
        }
    }

    #[inline]
    pub fn is_valid(&self, value: &Value) -> bool {
        self.validate_value(value) != Validity::Invalid
    }

    /// Whether `value` is valid for the node `id`.
    pub fn is_valid_for_node(&self, id: NodeId, value: &Value) -> bool {
        let id = self.get_graph().resolve_alias(id);
        let node = &self.get_graph()[id];
        if !node.allowed_types.allows_value(value) {
            return false;
        }
        if id == self.get_graph().get_root() && !self.closes_objects {
            return self.is_valid(value);
        }
        node.is_type_only() || self.run_node_validator(id, value)
    }

    /// Returns the keyword of the first of the node's own assertions, such as `minimum`, that `value` fails.
    pub fn find_failed_assertion(&self, id: NodeId, value: &Value) -> Option<&str> {
        let node = Some(&self.get_graph()[id]).filter(|node| !node.assertions.is_empty())?;
        validator::find_failed_assertion(self.get_node_validator()?, node, value)
    }

    /// Returns the cell that caches the description of the node `id`, which feedback fills on first use.
    pub fn get_description_cell(&self, id: NodeId) -> &OnceLock<Box<str>> {
        &self.descriptions[id]
    }

    pub fn get_format_mode(&self) -> FormatMode {
        self.formats
    }

    /// The node `id` must be neither an alias nor only a type.
    fn run_node_validator(&self, id: NodeId, value: &Value) -> bool {
        self.get_node_validator().is_some_and(|compiled| {
            validator::is_valid_for_label(compiled, self.get_graph()[id].label, value)
                && !budget::is_exhausted()
        })
    }

    fn get_node_validator(&self) -> Option<&Validator<Instances>> {
        self.node_validator
            .get_or_init(|| {
                validator::compile_node_validator(self.get_graph(), self.formats, &self.pattern_cache).ok()
            })
            .as_ref()
    }
}
