//! The keys that a set of nodes declares for an object, and whether the object is closed to other keys.

use super::{Applicator, Graph, Node, NodeId, Schema, Types};
use crate::budget;
use crate::json::Value;

/// How the nodes that apply to an object treat its undeclared keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectClosure {
    /// The schema forbids them.
    Closed,
    /// The schema lists properties and has no keyword that allows other keys, so `UnknownKeys` decides.
    ImplicitlyClosed,
    /// The schema allows them explicitly, or lists no properties.
    Open,
}

impl<'a> Node<'a> {
    pub fn lists_properties(&self) -> bool {
        !self.get_subschemas(Applicator::Properties).is_empty()
    }

    /// Returns the keys that the node names without a schema: those that are, or may become, required, and
    /// those that trigger a dependency.
    pub fn get_mentioned_keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let dependencies = self.get_assertion("dependentRequired").unwrap_or_default().members().iter();
        let dependency_keys = dependencies.flat_map(|(trigger, dependents)| {
            dependents.items().iter().filter_map(Value::as_str).chain([*trigger])
        });
        let schema_triggers =
            self.get_keyed_subschemas(Applicator::DependentSchemas).map(|(trigger, _)| trigger);
        self.required.iter().copied().chain(dependency_keys).chain(schema_triggers)
    }

    pub fn mentions_key(&self, key: &str) -> bool {
        self.get_mentioned_keys().any(|name| name == key)
    }

    /// Whether the node lists `key` in `properties` or mentions it. Key patterns do not count.
    pub fn declares_key(&self, key: &str) -> bool {
        self.get_property(key, 0).is_some() || self.mentions_key(key)
    }

    /// Returns the subschema for the properties that the node does not list.
    pub fn get_additional_properties(&self) -> Option<NodeId> {
        self.get_subschema(Applicator::AdditionalProperties)
            .or_else(|| self.get_subschema(Applicator::UnevaluatedProperties))
    }

    /// Whether the node has a keyword that constrains the properties that it does not list.
    #[inline]
    pub fn constrains_additional_properties(&self) -> bool {
        use Applicator::{AdditionalProperties, PropertyNames, UnevaluatedProperties};
        self.links.iter().any(|link| {
            matches!(link.applicator, AdditionalProperties | UnevaluatedProperties | PropertyNames)
        })
    }
}

/// Returns the keys in the `properties` of `nodes`, in order. A key may repeat.
pub fn get_listed_keys<'g, 'a: 'g>(
    nodes: impl Iterator<Item = &'g Node<'a>>,
) -> impl Iterator<Item = &'a str> {
    nodes.flat_map(|node| node.get_properties().map(|(key, _)| key))
}

/// Returns the keys that `nodes` list, followed by those that they mention. A key may repeat.
pub fn get_declared_keys<'g, 'a: 'g>(
    nodes: impl Iterator<Item = &'g Node<'a>> + Clone,
) -> impl Iterator<Item = &'a str> {
    get_listed_keys(nodes.clone()).chain(nodes.flat_map(Node::get_mentioned_keys))
}

impl<'a> Graph<'a> {
    /// Classifies an object by the nodes that apply to it. A `conditional` node applies to some values
    /// only, so it can open the object but cannot close it. `is_root` is true for the top-level value.
    #[inline]
    pub fn get_object_closure<'g>(
        &'g self,
        unconditional: impl IntoIterator<Item = &'g Node<'a>>,
        conditional: impl IntoIterator<Item = &'g Node<'a>>,
        is_root: bool,
    ) -> ObjectClosure {
        let is_unsatisfiable = |id: NodeId| self[id].allowed_types == Types::NONE;
        let allows_other_keys = |node: &Node| {
            node.constrains_additional_properties()
                && !node.get_additional_properties().is_some_and(is_unsatisfiable)
        };
        let mut is_open = conditional.into_iter().any(allows_other_keys);
        let mut lists_properties = is_root && self.is_empty_root(self.get_root());
        let mut forbids_unevaluated = false;
        for node in unconditional {
            lists_properties |= node.lists_properties();
            if allows_other_keys(node) {
                is_open = true;
            } else if node.constrains_additional_properties() {
                if node.get_link(Applicator::AdditionalProperties).is_some() {
                    return ObjectClosure::Closed;
                }
                forbids_unevaluated = true;
            }
        }
        if is_open {
            ObjectClosure::Open
        } else if forbids_unevaluated {
            ObjectClosure::Closed
        } else if lists_properties {
            ObjectClosure::ImplicitlyClosed
        } else {
            ObjectClosure::Open
        }
    }

    /// Whether `id` is the root and has `properties: {}`, the usual schema of a tool without arguments.
    /// Below the root, the same schema denotes a free-form object.
    pub fn is_empty_root(&self, id: NodeId) -> bool {
        id == self.get_root()
            && self[id].get_link(Applicator::Properties).is_some_and(|link| link.targets.is_empty())
    }
}

impl Schema {
    /// Whether one of `nodes` declares `key` or matches it with `patternProperties`. `index_hint` is the
    /// key's index in its object.
    #[inline]
    pub fn is_known_key<'g, 'a: 'g>(
        &self,
        mut nodes: impl Iterator<Item = &'g Node<'a>> + Clone,
        key: &str,
        index_hint: usize,
    ) -> bool {
        nodes.clone().any(|node| node.get_property(key, index_hint).is_some())
            || nodes.any(|node| {
                budget::try_consume(node.required.len()) && node.mentions_key(key)
                    || node.key_patterns.iter().any(|matcher| self.is_valid_for_node(*matcher, &key.into()))
            })
    }
}
