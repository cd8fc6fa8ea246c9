//! Where in the schema a value is being lowered.

use super::alternatives::Disjunction;
use crate::json::Path;
use crate::schema::Graph;

/// Passed by value down the descent, so nothing has to be restored on return. The default is the root.
#[derive(Clone, Copy, Default)]
pub(super) struct Position<'a> {
    path: Path<'a>,
    depth: usize,
    optional_depth: usize,
}

impl<'a> Position<'a> {
    /// The path in the original schema, for change records.
    pub fn get_path(self) -> Path<'a> {
        self.path
    }

    /// The number of enclosing containers in the wire schema.
    pub fn get_depth(self) -> usize {
        self.depth
    }

    /// The number of enclosing optional properties.
    pub fn get_optional_depth(self) -> usize {
        self.optional_depth
    }

    pub fn is_root(self) -> bool {
        self.depth == 0
    }

    /// The position of a child that is `level_count` containers deeper.
    pub fn descend(self, level_count: usize, is_required: bool) -> Self {
        let optional_depth = self.optional_depth + usize::from(!is_required);
        Self { depth: self.depth + level_count, optional_depth, ..self }
    }

    /// This position with the path of the first node in `schema`, if it has one.
    pub fn with_path_of(self, schema: &Disjunction, graph: &Graph<'a>) -> Self {
        let first = schema.iter().find_map(|conjunction| conjunction.unconditional.first());
        Self { path: first.map_or(self.path, |id| graph[*id].path), ..self }
    }
}
