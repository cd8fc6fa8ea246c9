//! Builds a [`Value`] from the reader's events.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::value::sort_indexes_by_key;
use super::{Container, Limits, Member, ParseError, ParseErrorKind, Reader, RepairCode, Sink, Value};

/// A value without quotes, whose meaning may depend on the schema: `account_id` or `None`.
#[derive(Clone, Copy, Debug)]
pub struct UnquotedWord<'a> {
    /// The last key before the word.
    pub key: &'a str,
    pub text: &'a str,
}

struct Builder<'a> {
    arena: &'a Bump,
    /// The members of all open containers. Each container's members follow the placeholder for the container.
    /// It is not in the arena, which could not reuse the buffers that it outgrows.
    pending: Vec<Member<'a>>,
    key: &'a str,
    had_duplicate: bool,
    unquoted_words: ArenaVec<'a, UnquotedWord<'a>>,
}

impl<'a> Sink<'a> for Builder<'a> {
    fn on_unquoted_word(&mut self, text: &'a str) {
        self.unquoted_words.push(UnquotedWord { key: self.key, text });
    }

    #[inline(always)]
    fn on_key(&mut self, key: &'a str) {
        self.key = key;
    }

    #[inline(always)]
    fn on_scalar(&mut self, value: Value<'a>) {
        self.pending.push((self.key, value));
    }

    #[inline(always)]
    fn on_open(&mut self, _: Container) -> usize {
        self.on_scalar(Value::Null);
        self.pending.len()
    }

    #[inline]
    fn on_close(&mut self, container: Container, mark: usize) -> Result<(), ParseErrorKind> {
        let members = &self.pending[mark..];
        let value = match container {
            Container::Array => {
                Value::Array(self.arena.alloc_slice_fill_iter(members.iter().map(|member| member.1)))
            }
            Container::Object if may_have_duplicate_keys(members) => self.deduplicate_keys(mark)?,
            Container::Object => Value::Object(self.arena.alloc_slice_fill_iter(members.iter().copied())),
        };
        self.pending.truncate(mark);
        self.pending[mark - 1].1 = value;
        Ok(())
    }
}

impl<'a> Builder<'a> {
    /// Removes a duplicate key whose values are equal, and fails if they differ.
    #[cold]
    fn deduplicate_keys(&mut self, mark: usize) -> Result<Value<'a>, ParseErrorKind> {
        let members = &self.pending[mark..];
        let mut keep = vec![true; members.len()];
        for pair in sort_indexes_by_key(members).windows(2) {
            let (first, second) = (members[pair[0]], members[pair[1]]);
            if first.0 == second.0 {
                if first.1 != second.1 {
                    self.key = first.0;
                    return Err(ParseErrorKind::DuplicateKey);
                }
                keep[pair[1]] = false;
                self.had_duplicate = true;
            }
        }
        let mut kept = ArenaVec::with_capacity_in(members.len(), self.arena);
        kept.extend(members.iter().zip(keep).filter_map(|(member, keep)| keep.then_some(*member)));
        Ok(Value::Object(kept.into_bump_slice()))
    }
}

/// Returns `false` only if all keys are distinct. Length and last byte distinguish most keys.
#[inline(always)]
fn may_have_duplicate_keys(members: &[Member]) -> bool {
    const MAX_PAIRWISE_MEMBERS: usize = 48;
    let mut seen = 0u64;
    members.len() > MAX_PAIRWISE_MEMBERS
        || members.iter().enumerate().any(|(index, (key, _))| {
            let last = key.as_bytes().last().copied().unwrap_or_default();
            let bit = 1 << ((key.len() * 7 + usize::from(last)) % 64);
            let collides = seen & bit != 0;
            seen |= bit;
            collides && members[..index].iter().any(|earlier| earlier.0 == *key)
        })
}

/// Whether `text` is a path or a single word in which a control character precedes a letter, as in `src\tests`.
fn may_have_unescaped_backslash(text: &str) -> bool {
    let has_drive = text.as_bytes().get(1) == Some(&b':');
    (has_drive || !text.contains(' '))
        && text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_control() && pair[1].is_ascii_lowercase())
}

/// Parses complete values from one text.
pub struct Parser<'a> {
    pub reader: Reader,
    text: &'a str,
    builder: Builder<'a>,
}

impl<'a> Parser<'a> {
    #[inline]
    pub fn new(text: &'a str, arena: &'a Bump, limits: Limits) -> Result<Self, ParseError<'a>> {
        if text.len() > limits.max_bytes {
            return Err(ParseError::new(ParseErrorKind::TooLong, text, 0));
        }
        let pending = Vec::with_capacity((2 + text.len() / 8).min(256));
        let builder = Builder {
            arena,
            pending,
            key: "",
            had_duplicate: false,
            unquoted_words: ArenaVec::new_in(arena),
        };
        Ok(Self { reader: Reader::new(limits), text, builder })
    }

    /// Parses the value that starts at byte `offset`.
    pub fn parse_value_at(&mut self, offset: usize) -> Result<Value<'a>, ParseError<'a>> {
        let Self { reader, text, builder } = self;
        reader.restart(offset);
        builder.pending.clear();
        builder.unquoted_words.clear();
        builder.had_duplicate = false;
        if let Err(kind) = reader.read(text, builder.arena, builder) {
            return Err(ParseError { key: builder.key, ..ParseError::new(kind, text, reader.offset) });
        }
        if builder.had_duplicate {
            reader.repairs.codes.insert(RepairCode::DuplicateKey);
        }
        let value = builder.pending[0].1;
        // A model that left one backslash unescaped has probably done so in the other strings too.
        if let Some(offset) = reader.literal_backslash_offset
            && value.any_nested(&|value| value.as_str().is_some_and(may_have_unescaped_backslash))
        {
            return Err(ParseError::new(ParseErrorKind::MixedEscapes, text, offset));
        }
        Ok(value)
    }

    /// Removes and returns the unquoted words of the last value.
    #[inline]
    pub fn take_unquoted_words(&mut self) -> &'a [UnquotedWord<'a>] {
        std::mem::replace(&mut self.builder.unquoted_words, ArenaVec::new_in(self.builder.arena))
            .into_bump_slice()
    }

    /// Parses the entire text as one value.
    pub fn parse_all(&mut self) -> Result<Value<'a>, ParseError<'a>> {
        let value = self.parse_value_at(0)?;
        match self.text[self.reader.offset..].trim_ascii() {
            "" => Ok(value),
            _ => Err(ParseError::new(ParseErrorKind::ContentOutsideRoot, self.text, self.reader.offset)),
        }
    }
}

/// Parses `text` as standard JSON. Any repair is an error.
pub fn parse_strict_json<'a>(
    text: &'a str,
    arena: &'a Bump,
    limits: Limits,
) -> Result<Value<'a>, ParseError<'a>> {
    let mut parser = Parser::new(text, arena, limits)?;
    let value = parser.parse_all()?;
    if parser.reader.repairs.codes.is_empty() {
        Ok(value)
    } else {
        Err(ParseError::new(ParseErrorKind::NonstandardJson, text, 0))
    }
}

/// Parses JSON that a program serialized, such as a provider's response, without limits. Lone surrogates
/// become U+FFFD; the returned flag is `true` if there were any.
pub fn parse_trusted_json<'a>(text: &'a str, arena: &'a Bump) -> Result<(Value<'a>, bool), ParseError<'a>> {
    let unlimited = Limits { max_bytes: usize::MAX, max_values: usize::MAX, max_depth: usize::MAX };
    let mut parser = Parser::new(text, arena, unlimited)?;
    parser.reader.is_lossy = true;
    Ok((parser.parse_all()?, parser.reader.repairs.contains(RepairCode::InvalidEscape)))
}
