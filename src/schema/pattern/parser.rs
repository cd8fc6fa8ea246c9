//! Parses a pattern in JavaScript or Python syntax, rewrites it as strict ECMA-262, and estimates the cost of
//! compiling and matching it.

use std::ops::Range;

use bumpalo::Bump;

use super::metrics::{ANY, CharSet, Metrics, NOT_ASCII, create_char_range};
use super::{BACKTRACK_LIMIT, MatchCost, Pattern, PatternPart};

/// The error in `parse_group` states this number.
const MAX_GROUP_DEPTH: usize = 48;

/// Estimated bytes of a compiled pattern, and of each copy of an atom that a quantifier makes.
const BASE_BYTES: usize = 16_000;
const ASCII_BYTES: usize = 100;
const NON_ASCII_BYTES: usize = 1_000;
const UNICODE_CLASS_BYTES: usize = 120_000;

/// The escapes that denote a set of characters, and so cannot be the end of a range.
const SET_ESCAPES: [char; 8] = ['d', 'D', 'w', 'W', 's', 'S', 'p', 'P'];

/// The classes that Rust, Go and PCRE allow inside brackets, with their ranges.
const POSIX_CLASSES: [(&str, &str); 14] = [
    ("[:alnum:]", "0-9A-Za-z"),
    ("[:alpha:]", "A-Za-z"),
    ("[:ascii:]", r"\x00-\x7f"),
    ("[:blank:]", r"\t "),
    ("[:cntrl:]", r"\x00-\x1f\x7f"),
    ("[:digit:]", "0-9"),
    ("[:graph:]", "!-~"),
    ("[:lower:]", "a-z"),
    ("[:print:]", " -~"),
    ("[:punct:]", r"!-/:-@\[-`\{-~"),
    ("[:space:]", r"\t-\r "),
    ("[:upper:]", "A-Z"),
    ("[:word:]", "0-9A-Za-z_"),
    ("[:xdigit:]", "0-9A-Fa-f"),
];

type ParseResult<T> = Result<T, &'static str>;

pub(super) fn parse_pattern<'a>(source: &str, arena: &'a Bump) -> ParseResult<Pattern<'a>> {
    let mut parser = PatternParser { rest: source, ..PatternParser::default() };
    let metrics = parser.parse_alternation(ANY, 0)?;
    if !parser.rest.is_empty() {
        return Err("has an unmatched `)`");
    }
    let PatternParser {
        out,
        mut pattern,
        atom_count,
        has_nested_quantifiers,
        lookarounds,
        has_top_level_alternation,
        ..
    } = parser;
    pattern.source = arena.alloc_str(&out);
    pattern.backtracks = pattern.has_backreference || pattern.has_extension;
    if pattern.has_lookaround && !pattern.backtracks {
        let parts =
            split_leading_lookaheads(&out, &lookarounds, arena).filter(|_| !has_top_level_alternation);
        pattern.parts = parts.unwrap_or_default();
        pattern.backtracks = parts.is_none();
    }
    // The crate implements `^x{m,n}$` by counting characters, without compiling it.
    let is_length_check = atom_count == 1 && out.starts_with('^') && out.ends_with("}$");
    pattern.estimated_bytes =
        BASE_BYTES.saturating_add(if is_length_check { 0 } else { metrics.estimated_bytes });
    let estimate_cost = |backtracks: bool| MatchCost {
        constant: if backtracks && has_nested_quantifiers { BACKTRACK_LIMIT * 10 } else { 0 },
        linear: metrics.active_states.saturating_add(if backtracks { 8 } else { pattern.parts.len().max(1) }),
        quadratic: usize::from(backtracks && metrics.is_unbounded),
    };
    (pattern.cost, pattern.key_cost) =
        (estimate_cost(pattern.backtracks), estimate_cost(pattern.backtracks || pattern.has_lookaround));
    Ok(pattern)
}

/// Splits `^(?=a)(?!b)c` into `^(?:a)`, not `^(?:b)`, and `^(?:c)`. `lookarounds` has the range in `source` of
/// every lookaround group. Returns `None` unless they are all lookaheads that directly follow the `^`.
fn split_leading_lookaheads<'a>(
    source: &str,
    lookarounds: &[Range<usize>],
    arena: &'a Bump,
) -> Option<&'a [PatternPart<'a>]> {
    let create_part =
        |body: &str, is_negated| PatternPart { source: arena.alloc_str(&format!("^(?:{body})")), is_negated };
    let mut offset = source.starts_with('^').then_some(1)?;
    let mut parts = Vec::new();
    for range in lookarounds {
        let (kind, body) = source[range.start..range.end - 1].split_at(3);
        if range.start != offset || kind == "(?<" {
            return None;
        }
        parts.push(create_part(body, kind == "(?!"));
        offset = range.end;
    }
    let remainder = Some(&source[offset..]).filter(|rest| !rest.starts_with(['*', '+', '?', '{']))?;
    parts.push(create_part(remainder, false));
    Some(arena.alloc_slice_copy(&parts))
}

#[derive(Default)]
struct PatternParser<'t, 'a> {
    rest: &'t str,
    out: String,
    pattern: Pattern<'a>,
    atom_count: usize,
    has_nested_quantifiers: bool,
    has_top_level_alternation: bool,
    /// The range in `out` of each lookaround group.
    lookarounds: Vec<Range<usize>>,
}

impl<'t> PatternParser<'t, '_> {
    fn consume_prefix(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Consumes `prefix` if it is next, and writes `replacement` to the output.
    fn rewrite_prefix(&mut self, prefix: &str, replacement: &str) -> bool {
        let found = self.consume_prefix(prefix);
        self.out.push_str(if found { replacement } else { "" });
        found
    }

    fn next_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn consume_until(&mut self, end: char) -> ParseResult<&'t str> {
        let (inner, rest) = self.rest.split_once(end).ok_or("has an unclosed bracket")?;
        self.rest = rest;
        Ok(inner)
    }

    fn parse_alternation(&mut self, pending_chars: CharSet, depth: usize) -> ParseResult<Metrics> {
        let mut total = self.parse_sequence(pending_chars, depth)?;
        while self.rewrite_prefix("|", "|") {
            self.has_top_level_alternation |= depth == 0;
            let alternative = self.parse_sequence(pending_chars, depth)?;
            let active_states = total.active_states.max(alternative.active_states);
            total = Metrics {
                active_states,
                pending_chars: total.pending_chars | alternative.pending_chars,
                is_ambiguous: true,
                has_alternatives: true,
                ..total.add_copies(alternative, 1)
            };
        }
        Ok(total)
    }

    fn parse_sequence(&mut self, pending_chars: CharSet, depth: usize) -> ParseResult<Metrics> {
        let mut total = Metrics { pending_chars, ..Metrics::default() };
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            if self.rewrite_prefix("^", "^") || self.rewrite_prefix("\\A", "^") {
                total.pending_chars = 0;
            } else if self.consume_prefix("(?#") {
                self.consume_until(')')?;
            } else if !(self.rewrite_prefix("$", "$")
                || self.rewrite_prefix("\\Z", "$")
                || self.rewrite_prefix("\\z", "$"))
            {
                let term = self.parse_atom(total.pending_chars, depth)?;
                total = self.apply_quantifier(total, term)?;
            }
        }
        Ok(total)
    }

    /// Parses the quantifier that follows `term`, and returns the metrics of `total` followed by the
    /// quantified `term`.
    fn apply_quantifier(&mut self, total: Metrics, mut term: Metrics) -> ParseResult<Metrics> {
        let (min, max) = self.parse_quantifier()?;
        let copies = max.unwrap_or(min).max(1);
        if max != Some(1) && term.is_ambiguous {
            self.has_nested_quantifiers = true;
            // Unless `term` ends in a delimiter, one iteration can begin anywhere in the previous one.
            if term.pending_chars != 0 || term.has_alternatives {
                term.active_states = term.atom_count;
            }
        }
        let mut joined = total.add_copies(term, copies);
        joined.active_states = total.active_states.saturating_add(term.active_states.saturating_mul(copies));
        joined.pending_chars = term.pending_chars | if min == 0 { total.pending_chars } else { 0 };
        if Some(min) != max {
            joined.pending_chars |= term.chars;
            joined.is_ambiguous = true;
            joined.is_unbounded |= max.is_none();
        }
        Ok(joined)
    }

    fn parse_atom(&mut self, pending_chars: CharSet, depth: usize) -> ParseResult<Metrics> {
        let (chars, estimated_bytes) = match self.next_char().unwrap_or_default() {
            '(' => return self.parse_group(pending_chars, depth),
            '[' => self.parse_class()?,
            '\\' => self.parse_escape(false)?,
            '*' | '+' | '?' => return Err("has a quantifier with nothing to repeat"),
            '.' => {
                self.out.push('.');
                (ANY, 0)
            }
            literal => {
                self.out
                    .extend(matches!(literal, '{' | '}' | ']').then_some('\\').into_iter().chain([literal]));
                (create_char_range(literal, literal), 0)
            }
        };
        self.atom_count += 1;
        let estimated_bytes =
            estimated_bytes + if chars & NOT_ASCII == 0 { ASCII_BYTES } else { NON_ASCII_BYTES };
        // An atom that no earlier quantifier can match makes the offset in the text unambiguous.
        let overlaps = chars & pending_chars != 0;
        let pending_chars = if overlaps { pending_chars } else { 0 };
        Ok(Metrics {
            estimated_bytes,
            atom_count: 1,
            active_states: overlaps.into(),
            chars,
            pending_chars,
            ..Metrics::default()
        })
    }

    fn parse_group(&mut self, pending_chars: CharSet, depth: usize) -> ParseResult<Metrics> {
        if depth == MAX_GROUP_DEPTH {
            return Err("exceeds the group nesting limit of 48");
        }
        if self.consume_prefix("?P=") {
            self.pattern.has_backreference = true;
            let name = self.consume_until(')')?;
            self.out += &format!("\\k<{name}>");
            return Ok(Metrics { chars: ANY, pending_chars: ANY, is_unbounded: true, ..Metrics::default() });
        }
        let start = self.out.len();
        self.out.push('(');
        let is_lookaround =
            ["?=", "?!", "?<=", "?<!"].iter().any(|prefix| self.rewrite_prefix(prefix, prefix));
        self.pattern.has_lookaround |= is_lookaround;
        if is_lookaround || self.rewrite_prefix("?:", "?:") {
        } else if self.rewrite_prefix("?P<", "?<") || self.rewrite_prefix("?<", "?<") {
            let name = self.consume_until('>')?;
            self.out += &format!("{name}>");
        } else if self.rest.starts_with('?') {
            let end = self.rest.find([':', ')', '>']).ok_or("has an unclosed group")?;
            let (flags, rest) = self.rest.split_at(end + usize::from(!self.rest[end..].starts_with(')')));
            self.pattern.has_extension = true;
            self.out.push_str(flags);
            self.rest = rest;
        }
        let inner = self.parse_alternation(pending_chars, depth + 1)?;
        if !self.rewrite_prefix(")", ")") {
            return Err("has an unclosed group");
        }
        self.lookarounds.extend(is_lookaround.then_some(start..self.out.len()));
        Ok(if is_lookaround { Metrics { pending_chars, ..inner } } else { inner })
    }

    fn parse_quantifier(&mut self) -> ParseResult<(usize, Option<usize>)> {
        let bounds = if self.rewrite_prefix("*", "*") {
            (0, None)
        } else if self.rewrite_prefix("+", "+") {
            (1, None)
        } else if self.rewrite_prefix("?", "?") {
            (0, Some(1))
        } else if let Some(bounds) = self.parse_bounds() {
            bounds
        } else {
            return Ok((1, Some(1)));
        };
        if bounds.1.is_some_and(|max| max < bounds.0) {
            return Err("has a quantifier whose minimum exceeds its maximum");
        }
        self.pattern.has_extension |= !self.rewrite_prefix("?", "?") && self.rewrite_prefix("+", "+");
        Ok(bounds)
    }

    /// Parses `{n}`, `{n,}`, `{n,m}` or Python's `{,m}` into `(min, max)`. Any other brace is a literal.
    fn parse_bounds(&mut self) -> Option<(usize, Option<usize>)> {
        let after = self.rest.strip_prefix('{')?;
        let (inner, rest) = after.split_at(after.find(|c: char| !c.is_ascii_digit() && c != ',')?);
        let bounds = match inner.split_once(',') {
            None => inner.parse().map(|count| (count, Some(count))).ok()?,
            Some((min, "")) => (min.parse().ok()?, None),
            Some(("", max)) => (0, Some(max.parse().ok()?)),
            Some((min, max)) => (min.parse().ok()?, Some(max.parse().ok()?)),
        };
        self.rest = rest.strip_prefix('}')?;
        self.out += &format!("{{{}{inner}}}", if inner.starts_with(',') { "0" } else { "" });
        self.pattern.max_repeat_count = self.pattern.max_repeat_count.max(bounds.1.unwrap_or(bounds.0));
        Some(bounds)
    }

    /// Parses a character class after its `[`. Returns its characters and its additional estimated bytes.
    fn parse_class(&mut self) -> ParseResult<(CharSet, usize)> {
        self.out.push('[');
        if self.rewrite_prefix("^]", "\\s\\S]") {
            return Ok((ANY, 0));
        }
        let negated = self.rewrite_prefix("^", "^");
        let (mut chars, mut estimated_bytes) = (0, 0);
        // In Python, a `]` at the start of a class is a literal.
        while chars == 0 || !self.rewrite_prefix("]", "]") {
            let (first, extra_bytes) = self.parse_class_member()?;
            (chars, estimated_bytes) = (chars | first, estimated_bytes.max(extra_bytes));
            let is_set =
                |escape: &str| escape.strip_prefix('\\').is_some_and(|name| name.starts_with(SET_ESCAPES));
            let Some(after) = self.rest.strip_prefix('-').filter(|after| !after.starts_with(']')) else {
                continue;
            };
            if first.count_ones() > 1 || is_set(after) {
                self.rewrite_prefix("-", "\\-");
                chars |= create_char_range('-', '-');
            } else {
                self.rewrite_prefix("-", "-");
                let last = self.parse_class_member()?.0;
                chars |= (last | (last - 1)) & !(first - 1);
            }
        }
        Ok((if negated { !chars | NOT_ASCII } else { chars }, estimated_bytes))
    }

    fn parse_class_member(&mut self) -> ParseResult<(CharSet, usize)> {
        if let Some((name, ranges)) = POSIX_CLASSES.iter().find(|class| self.rest.starts_with(class.0)) {
            self.rewrite_prefix(name, ranges);
            return Ok((!NOT_ASCII, 0));
        }
        match self.next_char().ok_or("has an unclosed bracket")? {
            '\\' => self.parse_escape(true),
            literal => {
                self.out.extend(matches!(literal, '[' | ']').then_some('\\').into_iter().chain([literal]));
                Ok((create_char_range(literal, literal), 0))
            }
        }
    }

    /// Parses an escape after its backslash. Returns its characters and its additional estimated bytes.
    fn parse_escape(&mut self, in_class: bool) -> ParseResult<(CharSet, usize)> {
        let octal_length = self.rest.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        if octal_length == 3 || (octal_length > 0 && (in_class || self.rest.starts_with('0'))) {
            let code = u32::from_str_radix(&self.rest[..octal_length], 8).unwrap_or_default();
            self.rest = &self.rest[octal_length..];
            self.out += &format!("\\u{code:04x}");
            return Ok((1 << code.min(127), 0));
        }
        let name = self.next_char().ok_or("ends in a backslash")?;
        let needs_backslash =
            name.is_ascii_alphanumeric() || "^$\\.*+?()[]{}|/".contains(name) || (in_class && name == '-');
        self.out.extend(needs_backslash.then_some('\\').into_iter().chain([name]));
        self.pattern.has_word_or_digit_class |= matches!(name, 'w' | 'W' | 'd' | 'D');
        let digits = create_char_range('0', '9');
        let chars = match name {
            'd' => digits,
            'w' => {
                digits
                    | create_char_range('a', 'z')
                    | create_char_range('A', 'Z')
                    | create_char_range('_', '_')
            }
            's' => create_char_range('\t', '\r') | create_char_range(' ', ' ') | NOT_ASCII,
            'p' | 'P' | 'u' if self.rest.starts_with('{') => {
                let inner = self.consume_until('}')?;
                self.out += &format!("{inner}}}");
                self.pattern.has_unicode_class |= name != 'u';
                return Ok(if name == 'u' { (NOT_ASCII, 0) } else { (ANY, UNICODE_CLASS_BYTES) });
            }
            'x' | 'u' => {
                let hex = self.rest.get(..if name == 'x' { 2 } else { 4 }).unwrap_or_default();
                let code = u32::from_str_radix(hex, 16).map_err(|_| "has a malformed escape")?;
                self.rewrite_prefix(hex, hex);
                1 << code.min(127)
            }
            'n' | 'r' | 't' | 'f' | 'v' => 1 << (9 + "tnvfr".find(name).unwrap_or_default()),
            _ if !name.is_ascii_alphanumeric() => create_char_range(name, name),
            _ => {
                self.pattern.has_word_boundary |= matches!(name, 'b' | 'B') && !in_class;
                self.pattern.has_backreference |= matches!(name, '1'..='9' | 'k');
                self.pattern.has_unicode_class |= matches!(name, 'p' | 'P');
                return Ok((ANY, if matches!(name, 'p' | 'P') { UNICODE_CLASS_BYTES } else { 0 }));
            }
        };
        Ok((chars, 0))
    }
}
