//! Finds the range of text that an issue or a repair refers to. It runs after parsing, and only on request.

use std::ops::Range;

use bumpalo::Bump;

use super::extract::MAX_UNWRAP_DEPTH;
use super::{ArgumentParser, Input};
use crate::budget;
use crate::codec::Plan;
use crate::diagnostics::IssueCode;
use crate::finish_reason::Finish;
use crate::json::{Limits, Path, PathSegment, RepairCode, SourceMap, SourceValue, Value};
use crate::normalize::ITEM_WRAPPER_KEY;
use crate::text::{find_last_character, is_same_identifier};

/// Every returned range is in bytes of the outermost text of the source map.
pub struct RangeFinder<'a> {
    /// The map of the text, followed by those of the strings that the arguments are encoded in.
    maps: Vec<&'a SourceMap<'a>>,
    /// The arguments, inside any envelope. `None` if the text could not be parsed.
    root: Option<SourceValue<'a>>,
    envelope_range: Option<Range<usize>>,
    /// The text that caused extraction to fail, if it is known.
    failure_excerpt: Option<&'a str>,
    plan: Plan<'a>,
    /// The decoded arguments, from which `plan` selects union branches and the indexes of pairs.
    value: Value<'a>,
}

impl ArgumentParser {
    /// Creates a finder for the result of parsing `text`.
    pub fn create_range_finder<'a>(&'a self, text: &'a str, arena: &'a Bump) -> RangeFinder<'a> {
        self.create_finder(SourceMap::new(text, self.get_expected_root(), Limits::ARGUMENTS, arena), arena)
    }

    /// Creates a finder for the result of parsing `arguments`, which is a value in a larger document.
    pub fn create_nested_range_finder<'a>(
        &'a self,
        arguments: SourceValue<'a>,
        arena: &'a Bump,
    ) -> RangeFinder<'a> {
        self.create_finder(arguments.create_map(self.get_expected_root()), arena)
    }

    fn create_finder<'a>(&'a self, map: &'a SourceMap<'a>, arena: &'a Bump) -> RangeFinder<'a> {
        budget::reset();
        let mut finder =
            RangeFinder { plan: self.get_plan().copied().unwrap_or_default(), ..RangeFinder::new(map) };
        let input = Input::new(map.get_text(), Finish::Normal);
        let result = self.locate_arguments(input, arena).and_then(|mut state| {
            let result = self.decode_arguments(&mut state, input);
            finder
                .enter_envelopes(state.envelope_path, state.text_repairs.contains(RepairCode::DoubleEncoded));
            finder.value = state.value;
            result
        });
        finder.failure_excerpt = result.err().and_then(|failure| failure.excerpt);
        budget::reset();
        finder
    }
}

impl<'a> RangeFinder<'a> {
    /// Creates a finder for JSON that has no envelope and no wire encoding.
    pub fn new(map: &'a SourceMap<'a>) -> Self {
        Self {
            maps: vec![map],
            root: map.root.clone().ok(),
            envelope_range: None,
            failure_excerpt: None,
            plan: Plan::default(),
            value: Value::Null,
        }
    }

    fn enter_envelopes(&mut self, envelope_path: Path<'a>, is_double_encoded: bool) {
        for segment in envelope_path.to_segments() {
            self.enter_strings();
            let Some(envelope) = self.root else { return };
            self.root = envelope.get_child(segment);
            let key_range = self.root.and_then(SourceValue::get_key_range);
            self.envelope_range.get_or_insert(key_range.unwrap_or(envelope.get_range()));
        }
        if is_double_encoded {
            self.enter_strings();
        }
    }

    fn enter_strings(&mut self) {
        for map in self.root.into_iter().flat_map(iter_embedded_maps) {
            self.maps.push(map);
            self.root = map.root.clone().ok().or(self.root);
        }
    }

    /// An issue about a missing property has the range of its object.
    pub fn find_issue(&self, path: Path<'a>, code: IssueCode) -> Range<usize> {
        let (map, value) = (self.maps[0], self.find_value(path));
        let text = map.get_text();
        let find_syntax_error = || {
            let embedded_maps = value.into_iter().flat_map(iter_embedded_maps);
            self.maps.iter().copied().chain(embedded_maps).find_map(|map| map.root.clone().err())
        };
        let range = match code {
            IssueCode::TokenLimit => map.find_excerpt(&text[find_last_character(text)]),
            IssueCode::CutOff => {
                find_syntax_error().or_else(|| map.find_excerpt(&text[find_last_character(text)]))
            }
            IssueCode::Withheld | IssueCode::TextCall | IssueCode::UnknownTool => map.find_excerpt(text),
            IssueCode::Inexact => map.repairs.first().map(|repair| repair.1.clone()),
            IssueCode::UnknownKey | IssueCode::PropertyNames => value.and_then(SourceValue::get_key_range),
            IssueCode::LoneSurrogate => find_syntax_error()
                .or_else(|| map.find_excerpt(text.matches(char::REPLACEMENT_CHARACTER).next()?)),
            IssueCode::NoJson
            | IssueCode::Syntax
            | IssueCode::Elision
            | IssueCode::Outside
            | IssueCode::Mentioned
            | IssueCode::Correction
            | IssueCode::Placeholder
            | IssueCode::AmbiguousNull
            | IssueCode::SpecialToken
            | IssueCode::TwoValues
            | IssueCode::DuplicateKey
            | IssueCode::InnerQuotes
            | IssueCode::MixedEscapes
            | IssueCode::AdjacentItems
            | IssueCode::OtherTool => find_syntax_error().or_else(|| map.find_excerpt(self.failure_excerpt?)),
            _ => None,
        };
        range.unwrap_or_else(|| self.get_value_range(value))
    }

    /// A repair that is listed once for the whole text has the range of its first occurrence.
    pub fn find_repair(&self, path: Path<'a>, code: RepairCode) -> Range<usize> {
        let value = self.find_value(path);
        let range = match code {
            RepairCode::Envelope => self.envelope_range.clone(),
            RepairCode::KeyStripped | RepairCode::KeyCase => value.and_then(SourceValue::get_key_range),
            _ if code.is_value_repair() => None,
            _ => {
                let outer_maps = self.maps.iter().copied().filter(|_| path.split_last().is_none());
                let embedded_maps = value.into_iter().flat_map(iter_embedded_maps);
                outer_maps.chain(embedded_maps).find_map(|map| map.find_repair(code))
            }
        };
        range.unwrap_or_else(|| self.get_value_range(value))
    }

    fn get_value_range(&self, value: Option<SourceValue>) -> Range<usize> {
        let map = self.maps[0];
        value.map(SourceValue::get_range).or_else(|| map.find_excerpt(map.get_text())).unwrap_or_default()
    }

    /// Returns the value at `path` in the original schema, or its nearest ancestor in the text. The decoder
    /// accepts the original structure as well as the wire structure, so both are tried.
    fn find_value(&self, path: Path<'a>) -> Option<SourceValue<'a>> {
        let (root, path) = (self.root?, path.to_segments());
        let wire_path = self.plan.map_to_wire_path(self.value, &path).segments;
        let matches = [wire_path, path].map(|path| root.follow_path(&path, find_coerced_child));
        matches.into_iter().min_by_key(|(_, remaining_count)| *remaining_count).map(|(value, _)| value)
    }
}

/// Iterates over the maps of the JSON in the string `value`, in the string that this JSON is, and so on.
fn iter_embedded_maps<'a>(value: SourceValue<'a>) -> impl Iterator<Item = &'a SourceMap<'a>> {
    let mut next = Some(value);
    let get_next_map = move || next?.get_embedded_map().inspect(|map| next = map.root.clone().ok());
    std::iter::from_fn(get_next_map).take(MAX_UNWRAP_DEPTH)
}

/// Returns the source of the child that `parent` has at `segment` after coercion.
fn find_coerced_child<'a>(parent: SourceValue<'a>, segment: PathSegment) -> Option<SourceValue<'a>> {
    let parse_string = |value: SourceValue<'a>| {
        let mut embedded_roots = iter_embedded_maps(value).filter_map(|map| map.root.clone().ok());
        embedded_roots.find(|root| root.is_container()).unwrap_or(value)
    };
    let parent = parse_string(parent);
    parent.get_child(segment).or_else(|| match segment {
        PathSegment::Key(name) => {
            parent.find_member(&|key| budget::try_consume(1) && is_same_identifier(key, name))
        }
        PathSegment::Index(index) => {
            let items = parent.get_child(PathSegment::Key(ITEM_WRAPPER_KEY)).unwrap_or(parent);
            items.get_child(segment).or((index == 0).then_some(items))
        }
    })
}
