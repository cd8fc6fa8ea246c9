//! The range of every key and value in a text. It is built by a second pass of the reader, so parsing pays
//! nothing for it. Every returned range is in bytes of the outermost text, even for JSON inside a string.

use std::cell::OnceCell;
use std::ops::Range;

use bumpalo::Bump;

use super::locate::trace_json;
use super::quotes::Quote;
use super::{
    Container, ExpectedRoot, Limits, OffsetMap, ParseError, ParseErrorKind, PathSegment, Reader, RepairCode,
    Sink, Value,
};

/// A text, and where it is in the text that contains it.
struct Source<'a> {
    text: &'a str,
    parent: Option<(&'a Source<'a>, OffsetMap<'a>)>,
    arena: &'a Bump,
}

impl<'a> Source<'a> {
    /// Creates the source for `text`, which starts at the byte `start` of this one.
    fn create_child(&'a self, text: &'a str, start: usize) -> &'a Self {
        let offset_map = OffsetMap::for_source(text, self.text, start, self.arena);
        self.arena.alloc(Self { text, parent: Some((self, offset_map)), arena: self.arena })
    }

    fn map_range(&self, range: Range<usize>) -> Range<usize> {
        match self.parent {
            Some((parent, offset_map)) => parent.map_range(offset_map.map_range(range)),
            None => range,
        }
    }
}

struct Node<'a> {
    key: &'a str,
    /// Empty for an item and for the root.
    key_range: Range<usize>,
    range: Range<usize>,
    content: Content<'a>,
}

enum Content<'a> {
    Scalar,
    /// The unescaped string, and the lazily built map of the JSON in it.
    String(&'a str, OnceCell<&'a SourceMap<'a>>),
    Array(&'a [Node<'a>]),
    /// Members sorted by key, and then by offset.
    Object(&'a [Node<'a>]),
}

struct NodeBuilder<'a> {
    arena: &'a Bump,
    /// The children of all open containers. Each container's children follow its own node.
    pending: Vec<Node<'a>>,
    token_range: Range<usize>,
    key: (&'a str, Range<usize>),
    duplicate_key_range: Option<Range<usize>>,
}

impl<'a> NodeBuilder<'a> {
    /// Reads the value at `start`. If the text ends inside it, the last node is the last complete value.
    fn read(text: &'a str, start: usize, limits: Limits, arena: &'a Bump) -> Self {
        let mut builder = Self {
            arena,
            pending: Vec::new(),
            token_range: 0..0,
            key: ("", 0..0),
            duplicate_key_range: None,
        };
        let mut reader = Reader::new(limits);
        reader.restart(start);
        _ = reader.read(text, arena, &mut builder);
        builder
    }

    fn push_node(&mut self, content: Content<'a>) {
        let (key, key_range) = std::mem::take(&mut self.key);
        self.pending.push(Node { key, key_range, range: self.token_range.clone(), content });
    }
}

impl<'a> Sink<'a> for NodeBuilder<'a> {
    fn on_token(&mut self, range: Range<usize>) {
        self.token_range = range;
    }

    fn on_key(&mut self, key: &'a str) {
        self.key = (key, self.token_range.clone());
    }

    fn on_scalar(&mut self, value: Value<'a>) {
        self.push_node(value.as_str().map_or(Content::Scalar, |text| Content::String(text, OnceCell::new())));
    }

    fn on_open(&mut self, _: Container) -> usize {
        self.push_node(Content::Scalar);
        self.pending.len()
    }

    fn on_close(&mut self, container: Container, mark: usize) -> Result<(), ParseErrorKind> {
        let children = self.arena.alloc_slice_fill_iter(self.pending.drain(mark..));
        let parent = &mut self.pending[mark - 1];
        parent.range.end = self.token_range.end;
        parent.content = match container {
            Container::Array => Content::Array(children),
            Container::Object => {
                children.sort_unstable_by_key(|member| (member.key, member.range.start));
                if let Some(pair) = children.windows(2).find(|pair| pair[0].key == pair[1].key) {
                    self.duplicate_key_range.get_or_insert(pair[1].key_range.clone());
                }
                Content::Object(children)
            }
        };
        Ok(())
    }
}

/// The result of locating the JSON in one text.
pub struct SourceMap<'a> {
    source: &'a Source<'a>,
    /// The located value, or the range of the token at which parsing failed.
    pub root: Result<SourceValue<'a>, Range<usize>>,
    /// The first occurrence of each repair to the text.
    pub repairs: &'a [(RepairCode, Range<usize>)],
}

impl<'a> SourceMap<'a> {
    pub fn new(text: &'a str, expected_root: ExpectedRoot, limits: Limits, arena: &'a Bump) -> &'a Self {
        Self::from_source(arena.alloc(Source { text, parent: None, arena }), expected_root, limits)
    }

    fn from_source(source: &'a Source<'a>, expected_root: ExpectedRoot, limits: Limits) -> &'a Self {
        let arena = source.arena;
        let trace = trace_json(source.text, arena, expected_root, limits);
        // An escaped object is parsed from an unescaped copy.
        let (value_source, start) = match trace.unescaped_text {
            Some(text) => (source.create_child(text, trace.value_start), 0),
            None => (source, trace.value_start),
        };
        let mut repairs = trace.repair_ranges;
        repairs.iter_mut().for_each(|repair| repair.1 = source.map_range(repair.1.clone()));
        let root = match trace.error {
            Some(error) => Err(value_source.map_range(find_error_range(error, start, limits, arena))),
            None => {
                let mut builder = NodeBuilder::read(value_source.text, start, limits, arena);
                let duplicate_key_range =
                    builder.duplicate_key_range.map(|range| value_source.map_range(range));
                repairs.extend(duplicate_key_range.map(|range| (RepairCode::DuplicateKey, range)));
                Ok(SourceValue { node: arena.alloc(builder.pending.swap_remove(0)), source: value_source })
            }
        };
        arena.alloc(Self { source, root, repairs: arena.alloc_slice_fill_iter(repairs) })
    }

    pub fn get_text(&self) -> &'a str {
        self.source.text
    }

    /// Returns the range of `excerpt`, if it is a slice of this map's text and not a copy.
    pub fn find_excerpt(&self, excerpt: &str) -> Option<Range<usize>> {
        let start = excerpt.as_ptr().addr().checked_sub(self.source.text.as_ptr().addr())?;
        let range = start..start + excerpt.len();
        (range.end <= self.source.text.len()).then(|| self.source.map_range(range))
    }

    pub fn find_repair(&self, code: RepairCode) -> Option<Range<usize>> {
        self.repairs.iter().find(|repair| repair.0 == code).map(|repair| repair.1.clone())
    }
}

/// Returns the range of the token that caused `error`, in the value that starts at `value_start`.
fn find_error_range<'a>(
    error: ParseError<'a>,
    value_start: usize,
    limits: Limits,
    arena: &'a Bump,
) -> Range<usize> {
    if error.kind == ParseErrorKind::DuplicateKey {
        // The error is at the closing brace of the object.
        let text = &error.text[..error.offset + 1];
        if let Some(Node { content: Content::Object(members), .. }) =
            NodeBuilder::read(text, value_start, limits, arena).pending.last()
            && let Some(member) = find_member(members, error.key)
        {
            return member.key_range.clone();
        }
    }
    error.get_token_range()
}

/// Returns the last occurrence of `key`.
fn find_member<'a>(members: &'a [Node<'a>], key: &str) -> Option<&'a Node<'a>> {
    members[..members.partition_point(|member| member.key <= key)].last().filter(|member| member.key == key)
}

/// A value in a [`SourceMap`].
#[derive(Clone, Copy)]
pub struct SourceValue<'a> {
    node: &'a Node<'a>,
    source: &'a Source<'a>,
}

impl<'a> SourceValue<'a> {
    pub fn get_range(self) -> Range<usize> {
        self.source.map_range(self.node.range.clone())
    }

    /// Returns the range of the key, with its quotes, if the value is a member of an object.
    pub fn get_key_range(self) -> Option<Range<usize>> {
        (!self.node.key_range.is_empty()).then(|| self.source.map_range(self.node.key_range.clone()))
    }

    pub fn is_container(self) -> bool {
        matches!(self.node.content, Content::Array(_) | Content::Object(_))
    }

    pub fn get_child(self, segment: PathSegment) -> Option<Self> {
        let node = match (&self.node.content, segment) {
            (Content::Array(items), PathSegment::Index(index)) => items.get(index),
            (Content::Object(members), PathSegment::Key(key)) => find_member(members, key),
            _ => None,
        };
        node.map(|node| Self { node, ..self })
    }

    /// Returns a member whose key satisfies `predicate`.
    pub fn find_member(self, predicate: &dyn Fn(&str) -> bool) -> Option<Self> {
        let Content::Object(members) = self.node.content else { return None };
        members.iter().find(|member| predicate(member.key)).map(|node| Self { node, ..self })
    }

    /// Follows `path` with `get_child`. Returns the deepest value found, and the count of segments left.
    pub fn follow_path(
        mut self,
        path: &[PathSegment],
        get_child: fn(Self, PathSegment) -> Option<Self>,
    ) -> (Self, usize) {
        for (depth, segment) in path.iter().enumerate() {
            match get_child(self, *segment) {
                Some(child) => self = child,
                None => return (self, path.len() - depth),
            }
        }
        (self, 0)
    }

    /// Returns the map of the JSON inside this value, if it is a string.
    pub fn get_embedded_map(self) -> Option<&'a SourceMap<'a>> {
        let Content::String(_, map) = &self.node.content else { return None };
        Some(map.get_or_init(|| self.create_map(ExpectedRoot::Any)))
    }

    /// Reads the content of a string, or the source text of any other value, as a text of its own.
    pub fn create_map(self, expected_root: ExpectedRoot) -> &'a SourceMap<'a> {
        let Range { start, end } = self.node.range;
        let literal = &self.source.text[start..end];
        let source = match self.node.content {
            Content::String(text, _) => {
                let quote = Quote::parse_opening(literal).unwrap_or_default();
                self.source.create_child(text, start + quote.map_or(0, Quote::get_opening_length))
            }
            _ => self.source.create_child(literal, start),
        };
        SourceMap::from_source(source, expected_root, Limits::ARGUMENTS)
    }
}
