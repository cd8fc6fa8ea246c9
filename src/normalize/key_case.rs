//! Renames a key that is a property's name in another naming convention: `file_path` for `filePath`.

use bumpalo::Bump;

use super::edit::edit_items;
use super::{Repair, UnknownKeys};
use crate::budget;
use crate::json::{Member, Path, PathSegment, RepairCode, Value};
use crate::schema::{Applicator, Graph, Node, NodeId, ObjectClosure, Schema, get_listed_keys};
use crate::text::is_same_identifier;

/// Budget units for each node that is collected for a container.
const NODE_COST: usize = 8;

/// Returns the value with its keys renamed and the repairs, or `None` if no key is renamed.
#[inline(never)]
pub(super) fn rename_keys<'a>(
    schema: &'a Schema,
    value: Value<'a>,
    unknown_keys: UnknownKeys,
    arena: &'a Bump,
) -> Option<(Value<'a>, Vec<Repair<'a>>)> {
    if budget::is_exhausted() {
        return None;
    }
    let mut renamer = KeyRenamer { schema, unknown_keys, arena, repairs: Vec::new() };
    let renamed = renamer.visit_container(&renamer.collect_nodes(&[Graph::ENTRY]), value, Path::ROOT);
    if budget::is_exhausted() {
        budget::extend();
        return None;
    }
    Some((renamed?, renamer.repairs))
}

struct KeyRenamer<'a> {
    schema: &'a Schema,
    unknown_keys: UnknownKeys,
    arena: &'a Bump,
    repairs: Vec<Repair<'a>>,
}

impl<'a> KeyRenamer<'a> {
    /// Returns the nodes `ids` and all their branches, so that a key is renamed only if no branch declares it.
    fn collect_nodes(&self, ids: &[NodeId]) -> Vec<&'a Node<'a>> {
        let mut nodes = Vec::new();
        for id in ids {
            collect_in_place_nodes(self.schema.get_graph(), *id, &mut nodes);
        }
        nodes
    }

    fn visit_items(
        &mut self,
        nodes: &[&Node<'a>],
        items: &'a [Value<'a>],
        path: Path<'a>,
    ) -> Option<Value<'a>> {
        let get_prefix_length = |node: &&Node| node.get_subschemas(Applicator::PrefixItems).len();
        let prefix_length = nodes.iter().map(get_prefix_length).fold(0, usize::max);
        let (mut item_nodes, mut collected_index) = (Vec::new(), None::<usize>);
        edit_items(items, self.arena, |index, item| {
            if !item.is_container() {
                return None;
            }
            // The same nodes apply to every item after the prefix.
            if collected_index.is_none_or(|collected_index| collected_index < prefix_length) {
                let ids: Vec<_> = nodes.iter().filter_map(|node| node.get_item(index)).collect();
                (item_nodes, collected_index) = (self.collect_nodes(&ids), Some(index));
            }
            self.visit_container(&item_nodes, *item, path.join(PathSegment::Index(index), self.arena))
        })
    }

    fn visit_container(
        &mut self,
        nodes: &[&Node<'a>],
        value: Value<'a>,
        path: Path<'a>,
    ) -> Option<Value<'a>> {
        let child_count = value.items().len() + value.members().len();
        if nodes.is_empty() || !budget::try_consume(child_count.saturating_mul(nodes.len())) {
            return None;
        }
        let Value::Object(members) = value else { return self.visit_items(nodes, value.items(), path) };
        let mut edited: Option<&mut [Member]> = None;
        for (index, &(key, member)) in members.iter().enumerate() {
            let name = self.find_intended_name(nodes, members, index, path);
            if name.is_none() && !member.is_container() {
                continue;
            }
            let (schema, arena, key) = (self.schema, self.arena, name.unwrap_or(key));
            let get_path = || path.join(PathSegment::Key(key), arena);
            self.repairs.extend(name.map(|_| Repair { path: get_path(), code: RepairCode::KeyCase }));
            let mut changed = None;
            if member.is_container() {
                let mut ids = Vec::new();
                nodes.iter().for_each(|node| {
                    schema.visit_member_subschemas(node, key, index, &mut |id, _| ids.push(id))
                });
                changed = self.visit_container(&self.collect_nodes(&ids), member, get_path());
            }
            if name.is_some() || changed.is_some() {
                edited.get_or_insert_with(|| arena.alloc_slice_copy(members))[index] =
                    (key, changed.unwrap_or(member));
            }
        }
        edited.map(|members| Value::Object(members))
    }

    /// Returns the only property that the undeclared key of `members[index]` may mean, unless another member
    /// may also mean it.
    fn find_intended_name(
        &self,
        nodes: &[&Node<'a>],
        members: &[Member],
        index: usize,
        path: Path,
    ) -> Option<&'a str> {
        let key = members[index].0;
        if self.schema.is_known_key(nodes.iter().copied(), key, index) {
            return None;
        }
        let is_match =
            |name: &&str| budget::try_consume(4 + name.len().min(key.len())) && is_same_identifier(name, key);
        let mut names =
            get_listed_keys(nodes.iter().copied()).take_while(|_| !budget::is_exhausted()).filter(is_match);
        let name = names.next()?;
        // An open object may have both keys, so there the property must be missing for the key to be a mistake.
        let is_key_allowed = match self.schema.get_graph().get_object_closure(
            nodes.iter().copied(),
            [],
            path.split_last().is_none(),
        ) {
            ObjectClosure::Closed => false,
            ObjectClosure::ImplicitlyClosed => self.unknown_keys == UnknownKeys::Allow,
            ObjectClosure::Open => true,
        };
        let is_unique = names.all(|other| other == name)
            && members.iter().map(|member| member.0).filter(is_match).count() == 1;
        (is_unique && (!is_key_allowed || nodes.iter().any(|node| node.required.contains(&name))))
            .then_some(name)
    }
}

/// Adds the node `id` and, recursively, its in-place subschemas to `nodes`, each once.
fn collect_in_place_nodes<'g, 'a>(graph: &'g Graph<'a>, id: NodeId, nodes: &mut Vec<&'g Node<'a>>) {
    let node = &graph[id];
    if budget::try_consume(NODE_COST + nodes.len()) && !nodes.iter().any(|other| std::ptr::eq(*other, node)) {
        nodes.push(node);
        node.get_in_place_subschemas().for_each(|id| collect_in_place_nodes(graph, id, nodes));
    }
}
