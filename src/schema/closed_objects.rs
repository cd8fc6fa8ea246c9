//! Decides whether the root validator also rejects unknown keys, which saves a second pass over a valid value.

use super::{Applicator, Graph, Link, Node, NodeId, ObjectClosure, Types};

impl<'a> Graph<'a> {
    /// Whether `node` lists properties and has no keyword for other keys.
    pub fn is_implicitly_closed(&self, node: &Node<'a>) -> bool {
        let is_root = std::ptr::eq(node, &self[self.get_root()]);
        self.get_object_closure([node], [], is_root) == ObjectClosure::ImplicitlyClosed
    }

    /// Whether some objects are implicitly closed, and closing them rejects only values with an unknown key.
    /// That holds if one node alone describes the children of each container.
    pub(super) fn can_close_objects(&self) -> bool {
        let allows_containers =
            |id: &&NodeId| self[**id].allowed_types.intersects(Types::OBJECT | Types::ARRAY);
        let selects_one_node = |node: &Node| match node.links {
            [Link { applicator: Applicator::AllOf, targets, .. }] => targets.len() == 1,
            [Link { applicator: Applicator::AnyOf, targets, .. }] => {
                targets.iter().filter(allows_containers).count() <= 1
            }
            links => links.iter().all(|link| {
                use Applicator::{AdditionalProperties, Items, PrefixItems, Properties, PropertyNames};
                matches!(
                    link.applicator,
                    Properties | AdditionalProperties | PropertyNames | PrefixItems | Items
                )
            }),
        };
        self.nodes.iter().all(selects_one_node)
            && self.nodes.iter().any(|node| self.is_implicitly_closed(node))
    }
}
