//! The change that one chunk makes to the partial value. `PartialValue` applies it in TypeScript.

use bumpalo::Bump;

use crate::json::{Container, PathSegment, Value, write_string, write_usize};

/// The format of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// Text to append to the most recently set string. It may be empty.
    Append,
    /// JSON: `[suffix, depth, key, value, depth, key, value, ...]`, where `suffix` is the text to append.
    ///
    /// Each `value` is set at `key` in the open container at `depth`. It is a scalar, or an empty container
    /// that becomes the open container at the next depth. The root is item 0 at depth 0, and a null `key` at
    /// depth 0 resets it.
    Patch,
}

/// The position of a value in the partial result. The first field is the depth of its container.
#[derive(Clone, Default)]
pub(super) enum Slot {
    #[default]
    Discard,
    Member(usize, String),
    Item(usize, usize),
    /// The members of the value are added to an open object.
    Members(usize),
    /// The items of the value are added to an open array, starting at this index.
    Items(usize, usize),
}

impl Slot {
    pub const ROOT: Self = Self::Item(0, 0);

    /// Returns the nesting depth of the value.
    pub fn get_depth(&self) -> usize {
        match *self {
            Self::Discard => 0,
            Self::Member(depth, _) | Self::Item(depth, _) => depth,
            Self::Members(depth) | Self::Items(depth, _) => depth - 1,
        }
    }

    pub fn estimate_bytes(&self) -> usize {
        if let Self::Member(_, key) = self { key.capacity() } else { 0 }
    }

    /// Returns the slot for one child of the container that this slot refers to.
    pub fn get_child(&self, segment: PathSegment) -> Self {
        match (self, segment) {
            (&Self::Members(depth), PathSegment::Key(key)) => Self::Member(depth, key.to_owned()),
            (&Self::Items(depth, start_index), PathSegment::Index(index)) => {
                Self::Item(depth, start_index + index)
            }
            _ => Self::Discard,
        }
    }
}

pub(super) struct Patch<'p> {
    output: &'p mut String,
    pub arena: &'p Bump,
    change: ChangeKind,
    pub remaining_values: usize,
}

impl<'p> Patch<'p> {
    pub fn new(output: &'p mut String, arena: &'p Bump, remaining_values: usize) -> Self {
        Self { output, arena, change: ChangeKind::Append, remaining_values }
    }

    pub fn finish(self) -> ChangeKind {
        if self.change == ChangeKind::Patch {
            self.output.push(']');
        }
        self.change
    }

    /// Appends to the string that an earlier patch left open. Must precede every other operation.
    pub fn append_text(&mut self, text: &str) {
        debug_assert_eq!(self.change, ChangeKind::Append);
        self.output.push_str(text);
    }

    /// Opens a container in `slot`, and returns the slot for its children.
    pub fn open(&mut self, slot: &Slot, container: Container) -> Slot {
        let (empty, children) = match (container, slot) {
            (Container::Object, Slot::Members(_)) | (Container::Array, Slot::Items(..)) => {
                return slot.clone();
            }
            (Container::Object, _) => (Value::EMPTY_OBJECT, Slot::Members(slot.get_depth() + 1)),
            (Container::Array, _) => (Value::Array(&[]), Slot::Items(slot.get_depth() + 1, 0)),
        };
        if self.write(slot, empty) { children } else { Slot::Discard }
    }

    /// Sets a complete value. Returns `false` if the value was discarded.
    pub fn set(&mut self, slot: &Slot, value: Value) -> bool {
        let children = match value {
            Value::Object(_) => self.open(slot, Container::Object),
            Value::Array(_) => self.open(slot, Container::Array),
            // Emit a string, because rounding would change an identifier or an amount.
            Value::Number(number) if !number.is_js_safe() => {
                return self.write(slot, number.literal().into());
            }
            _ => return self.write(slot, value),
        };
        for &(key, member) in value.members() {
            self.set(&children.get_child(PathSegment::Key(key)), member);
        }
        for (index, &item) in value.items().iter().enumerate() {
            self.set(&children.get_child(PathSegment::Index(index)), item);
        }
        !matches!(children, Slot::Discard)
    }

    /// Discards the partial value, which was not the root.
    pub fn reset_root(&mut self) {
        self.begin_entry(0);
        self.output.push_str("null,null");
    }

    fn write(&mut self, slot: &Slot, value: Value) -> bool {
        match slot {
            _ if self.remaining_values == 0 => return false,
            Slot::Member(depth, key) => {
                self.begin_entry(*depth);
                write_string(self.output, key);
            }
            Slot::Item(depth, index) => {
                self.begin_entry(*depth);
                write_usize(self.output, *index);
            }
            _ => return false,
        }
        self.output.push(',');
        value.write(self.output);
        self.remaining_values -= 1;
        true
    }

    fn begin_entry(&mut self, depth: usize) {
        if self.change == ChangeKind::Append {
            self.change = ChangeKind::Patch;
            let suffix = self.arena.alloc_str(self.output);
            self.output.clear();
            self.output.push('[');
            write_string(self.output, suffix);
        }
        self.output.push(',');
        write_usize(self.output, depth);
        self.output.push(',');
    }
}
