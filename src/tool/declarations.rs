//! The names and literals that a tool declares, for interpreting text that is ambiguous without them.

use super::ArgumentParser;
use crate::budget;
use crate::json::{Value, normalize_tool_name};
use crate::schema::{Applicator, Graph, Node};
use crate::text::is_same_identifier;

impl ArgumentParser {
    pub(super) fn matches_tool_name(&self, name: &str) -> bool {
        let spellings = [name, normalize_tool_name(name)];
        let mut known_names = self.name.iter().chain(&self.wire_name);
        known_names
            .any(|known_name| spellings.iter().any(|spelling| known_name.eq_ignore_ascii_case(spelling)))
    }

    /// Whether the arguments object may have the property `key`.
    pub(super) fn declares_property(&self, key: &str) -> bool {
        self.get_plan().is_some_and(|plan| plan.has_wire_property(key))
            || self.get_schema().is_some_and(|schema| {
                schema.get_graph().any_in_place(Graph::ENTRY, &mut |node| node.declares_key(key))
            })
    }

    /// Whether any object in the arguments may have a property named `key`, in any naming convention.
    pub(super) fn declares_nested_property(&self, key: &str) -> bool {
        self.any_node(&|_, node| node.get_properties().any(|(name, _)| is_same_identifier(name, key)))
    }

    pub(super) fn declares_array(&self) -> bool {
        self.any_node(&|_, node| node.get_item(0).is_some())
    }

    /// Whether the schema has `text` as a default, or in any letter case as an enum member.
    pub(super) fn has_string_literal(&self, text: &str) -> bool {
        self.any_node(&|_, node| has_enum_member(node, text)) || self.has_default(text)
    }

    pub(super) fn has_default(&self, text: &str) -> bool {
        self.any_node(&|_, node| node.get_annotation("default") == Some(text.into()))
    }

    /// Whether `text` is an enum member, in any letter case, of a property named `key`, or of the items or the
    /// unlisted properties of any container.
    pub(super) fn has_enum_member_for_key(&self, key: &str, text: &str) -> bool {
        self.any_node(&|graph, node| {
            let has_member = |id| graph.any_in_place(id, &mut |node| has_enum_member(node, text));
            let mut items =
                node.get_subschemas(Applicator::PrefixItems).iter().copied().chain(node.get_item(usize::MAX));
            let mut properties = node.get_properties().filter(|(name, _)| is_same_identifier(name, key));
            properties.any(|(_, id)| has_member(id))
                || node.get_additional_properties().is_some_and(has_member)
                || items.any(has_member)
        })
    }

    /// Returns `true` if the work budget is exhausted, which fails the call.
    fn any_node(&self, predicate: &dyn Fn(&Graph, &Node) -> bool) -> bool {
        self.get_schema().map(|schema| schema.get_graph()).is_some_and(|graph| {
            graph.get_nodes().iter().any(|node| {
                !budget::try_consume(4 + 4 * node.get_subschemas(Applicator::Properties).len())
                    || predicate(graph, node)
            })
        })
    }
}

fn has_enum_member(node: &Node, text: &str) -> bool {
    let members = node.enum_values.unwrap_or_default();
    !budget::try_consume(1 + members.len())
        || members.iter().filter_map(Value::as_str).any(|member| member.eq_ignore_ascii_case(text))
}
