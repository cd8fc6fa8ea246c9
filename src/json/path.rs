//! Paths into a JSON value.

use bumpalo::Bump;

use super::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathSegment<'a> {
    Key(&'a str),
    Index(usize),
}

/// The segments from the root, as a linked list from child to parent, so that siblings share a prefix.
#[derive(Clone, Copy, Debug, Default)]
pub struct Path<'a>(Option<&'a (Path<'a>, PathSegment<'a>)>);

impl<'a> Path<'a> {
    pub const ROOT: Path<'static> = Path(None);

    pub fn join(self, segment: PathSegment<'a>, arena: &'a Bump) -> Self {
        Self(Some(arena.alloc((self, segment))))
    }

    pub fn from_segments(segments: &[PathSegment<'a>], arena: &'a Bump) -> Self {
        segments.iter().fold(Path::ROOT, |path, segment| path.join(*segment, arena))
    }

    /// Converts a JSON array of keys and indexes.
    pub fn from_value(segments: Value<'a>, arena: &'a Bump) -> Self {
        segments.items().iter().fold(Path::ROOT, |path, segment| match segment.as_f64() {
            Some(index) => path.join(PathSegment::Index(index as usize), arena),
            None => path.join(PathSegment::Key(segment.as_str().unwrap_or_default()), arena),
        })
    }

    /// The inverse of [`Self::from_value`].
    pub fn to_value(self, arena: &'a Bump) -> Value<'a> {
        let items = arena.alloc_slice_fill_copy(self.iter_reversed().count(), Value::Null);
        for (item, segment) in items.iter_mut().rev().zip(self.iter_reversed()) {
            *item = match segment {
                PathSegment::Key(key) => Value::String(key),
                PathSegment::Index(index) => Value::from_usize(arena, index),
            };
        }
        Value::Array(items)
    }

    /// Returns the parent path and the last segment, or `None` for the root.
    pub fn split_last(self) -> Option<(Self, PathSegment<'a>)> {
        self.0.copied()
    }

    /// Iterates over the segments from last to first.
    pub fn iter_reversed(self) -> impl Iterator<Item = PathSegment<'a>> {
        std::iter::successors(self.0, |link| link.0.0).map(|link| link.1)
    }

    pub fn to_segments(self) -> Vec<PathSegment<'a>> {
        let mut segments: Vec<_> = self.iter_reversed().collect();
        segments.reverse();
        segments
    }

    /// Estimates the length of the serialized path.
    pub fn estimate_bytes(self) -> usize {
        self.iter_reversed()
            .map(|segment| if let PathSegment::Key(key) = segment { key.len() + 3 } else { 4 })
            .sum()
    }
}

impl<'a> Value<'a> {
    pub fn get_child(&self, segment: PathSegment) -> Option<Self> {
        match segment {
            PathSegment::Key(key) => self.get(key),
            PathSegment::Index(index) => self.items().get(index).copied(),
        }
    }
}
