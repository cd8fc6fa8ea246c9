//! Buffers an object as JSON text while its slot or encoding depends on members that have not arrived.

use bumpalo::Bump;

use super::cursor::{Destination, Role};
use super::patch::Slot;
use crate::codec::{Encoding, KEY, Side, VALUE};
use crate::json::{Container, Limits, PathSegment, Value, parse_strict_json, write_string};
use crate::schema::matches_discriminator;

pub(super) struct PendingObject<'a> {
    slot: Slot,
    decision: PendingDecision<'a>,
    text: String,
    /// The most recent key of the object itself.
    key: String,
    /// The number of open containers inside the object.
    depth: usize,
}

pub(super) enum PendingDecision<'a> {
    /// Whether the object is a wrapper, or a value that the model emitted without its wrapper.
    Wrapper { encoding: Encoding<'a>, inner: Encoding<'a> },
    /// Which key the value of this key-value pair belongs to.
    Key(Encoding<'a>),
    /// Which branch of the union the object matches.
    Branch { encoding: Encoding<'a>, candidates: Vec<Encoding<'a>> },
}

impl<'a> PendingObject<'a> {
    pub fn new(slot: Slot, decision: PendingDecision<'a>) -> Self {
        Self { slot, decision, text: "{".to_owned(), key: String::new(), depth: 0 }
    }

    pub fn get_text(&self) -> &str {
        &self.text
    }

    pub fn estimate_bytes(&self) -> usize {
        let candidates = match &self.decision {
            PendingDecision::Branch { candidates, .. } => size_of::<Encoding>() * candidates.capacity(),
            _ => 0,
        };
        self.text.capacity() + self.key.capacity() + self.slot.estimate_bytes() + candidates
    }

    /// Buffers `key`. Returns the object's destination if `key` determines it.
    pub fn push_key(&mut self, key: &str) -> Option<Destination<'a>> {
        write_string(&mut self.text, key);
        self.text.push(':');
        if self.depth > 0 {
            return None;
        }
        key.clone_into(&mut self.key);
        let role = match self.decision {
            PendingDecision::Wrapper { inner, .. } if key == VALUE => Role::Wrapper(inner),
            PendingDecision::Wrapper { inner, .. } => Role::Value(inner),
            _ => Role::Value(self.narrow_candidates(None)?),
        };
        Some(Destination { slot: std::mem::take(&mut self.slot), role })
    }

    /// Buffers `value`. Returns the object's destination if `value` determines it.
    pub fn push_scalar(&mut self, value: Value) -> Option<Destination<'a>> {
        value.write(&mut self.text);
        self.text.push(',');
        match (&self.decision, value) {
            _ if self.depth > 0 => None,
            (&PendingDecision::Key(encoding), Value::String(key)) if self.key == KEY => Some(Destination {
                slot: self.slot.get_child(PathSegment::Key(key)),
                role: Role::Wrapper(encoding),
            }),
            _ => {
                let role = Role::Value(self.narrow_candidates(Some(value))?);
                Some(Destination { slot: std::mem::take(&mut self.slot), role })
            }
        }
    }

    pub fn open(&mut self, container: Container) {
        self.text.push(if container == Container::Object { '{' } else { '[' });
        self.depth += 1;
    }

    /// Returns whether the pending object itself was closed.
    pub fn close(&mut self, container: Container) -> bool {
        self.text.truncate(self.text.trim_end_matches(',').len());
        self.text.push(if container == Container::Object { '}' } else { ']' });
        if self.depth == 0 {
            return true;
        }
        self.text.push(',');
        self.depth -= 1;
        false
    }

    /// Parses an object that closed before the decision was made. Returns `None` for a pair without a key.
    pub fn into_value<'v>(self, arena: &'v Bump) -> Option<(Destination<'a>, Value<'v>)> {
        let (PendingDecision::Wrapper { encoding, .. } | PendingDecision::Branch { encoding, .. }) =
            self.decision
        else {
            return None;
        };
        let value = parse_strict_json(arena.alloc_str(&self.text), arena, Limits::ARGUMENTS).ok()?;
        Some((Destination { slot: self.slot, role: Role::Value(encoding) }, value))
    }

    /// Removes the branches that do not allow the latest member. Returns the remaining one if it is unique.
    fn narrow_candidates(&mut self, value: Option<Value>) -> Option<Encoding<'a>> {
        let PendingDecision::Branch { candidates, .. } = &mut self.decision else { return None };
        candidates.retain(|encoding| {
            let Encoding::Object(object) = encoding else { return true };
            match (object.find_field(Side::Wire, &self.key, 0), value) {
                (Some(field), Some(value)) if !field.discriminator_values.is_empty() => {
                    matches_discriminator(&value, field.discriminator_values)
                }
                (field, _) => field.is_some() || object.has_synthetic_field(&self.key),
            }
        });
        if let [only] = candidates[..] { Some(only) } else { None }
    }
}
