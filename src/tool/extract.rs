//! Extracts the arguments from surrounding text and envelopes, and decodes them from the wire schema.

use bumpalo::Bump;

use super::{ArgumentParser, Input, Stage};
use crate::diagnostics::{Failure, Issue, IssueCode, Reason, messages};
use crate::finish_reason::Finish;
use crate::json::{
    EnvelopeMember, ExpectedRoot, Limits, Member, ParseError, ParseErrorKind, Path, PathSegment, RepairCode,
    Value, is_tool_call_type, locate_json,
};
use crate::normalize::{NormalizePolicy, ParseState, UnknownKeys, normalize_and_validate};
use crate::schema::{Applicator, Graph, Types};

/// The maximum number of nested strings, arrays and envelopes to unwrap.
pub(super) const MAX_UNWRAP_DEPTH: usize = 5;

type ExtractResult<'a, T = ()> = Result<T, Failure<'a>>;

impl ArgumentParser {
    #[inline]
    pub(super) fn extract<'a>(
        &'a self,
        input: Input<'a>,
        arena: &'a Bump,
    ) -> ExtractResult<'a, ParseState<'a>> {
        match input.finish {
            Finish::Truncated => {
                return Err(Failure::at_root(
                    Reason::Truncated,
                    IssueCode::TokenLimit,
                    messages::TOKEN_LIMIT_REACHED,
                ));
            }
            Finish::Incomplete => {
                return Err(Failure::at_root(Reason::Truncated, IssueCode::Incomplete, messages::INCOMPLETE));
            }
            Finish::Malformed | Finish::Failed | Finish::Refused => {
                return Err(Failure::at_root(Reason::Refused, IssueCode::Withheld, messages::WITHHELD));
            }
            Finish::Normal | Finish::Unknown => {}
        }
        let mut state = self.locate_arguments(input, arena)?;
        if matches!(input.stage, Stage::Full | Stage::Extract) {
            self.decode_arguments(&mut state, input)?;
        }
        Ok(state)
    }

    #[inline]
    pub(super) fn locate_arguments<'a>(
        &self,
        input: Input<'a>,
        arena: &'a Bump,
    ) -> ExtractResult<'a, ParseState<'a>> {
        let mut state = match locate_json(input.text, arena, self.get_expected_root(), Limits::ARGUMENTS) {
            Ok(located) => {
                if let Some(tool_name) = located.tool_name {
                    self.check_tool_name(tool_name, arena)?;
                }
                ParseState::new(located, arena)
            }
            Err(error) => self.handle_parse_error(error, input, arena)?,
        };
        state.is_rounded = input.is_rounded;
        // More members may have followed the comma, unless the output is known to be complete.
        if state.text_repairs.contains(RepairCode::ExtraComma) && input.finish != Finish::Normal {
            let error = ParseError::new(ParseErrorKind::UnexpectedEof, input.text, input.text.len());
            return Err(Failure::from_parse_error(error, Path::ROOT, arena));
        }
        Ok(state)
    }

    /// Removes envelopes from the value in `state`, and decodes it from the wire schema.
    #[inline]
    pub(super) fn decode_arguments<'a>(
        &'a self,
        state: &mut ParseState<'a>,
        input: Input<'a>,
    ) -> ExtractResult<'a> {
        let arena = state.arena;
        if self.get_schema().is_some() && self.options.repair {
            self.unwrap_arguments(state, input.finish)?;
        }
        if let Some(surroundings) = state.surroundings {
            self.check_surroundings(surroundings, state.value, input.text, arena)?;
        }
        if let Some(plan) = self.get_plan() {
            plan.decode(state)?;
        }
        self.check_unquoted_words(state)?;
        if !state.value.is_object() && self.implies_object() {
            let issue = Issue::from_mismatch(Path::ROOT, IssueCode::Type, "an object", state.value);
            return Err(Failure::from_issue(Reason::Invalid, issue));
        }
        if !self.options.repair && state.get_all_repairs().next().is_some() {
            return Err(Failure::from_parse_error(
                ParseError::new(ParseErrorKind::NonstandardJson, input.text, 0),
                Path::ROOT,
                arena,
            ));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn get_expected_root(&self) -> ExpectedRoot {
        if self.get_argument_types() == Types::ARRAY { ExpectedRoot::Array } else { ExpectedRoot::Any }
    }

    /// Returns the types that the arguments may have.
    #[inline]
    fn get_argument_types(&self) -> Types {
        let types = self.get_root_types();
        if types == Types::ALL && self.implies_object() { Types::OBJECT } else { types }
    }

    /// In JSON Schema, `properties` without `type` also allows non-objects, which no handler expects.
    fn implies_object(&self) -> bool {
        self.get_schema().map(|schema| schema.get_graph()).is_some_and(|graph| {
            let root = &graph[graph.get_root()];
            root.allowed_types == Types::ALL && root.get_link(Applicator::Properties).is_some()
        })
    }

    #[cold]
    fn handle_parse_error<'a>(
        &self,
        error: ParseError<'a>,
        input: Input<'a>,
        arena: &'a Bump,
    ) -> ExtractResult<'a, ParseState<'a>> {
        if error.kind != ParseErrorKind::NoJson || !is_blank(input.text) {
            return Err(Failure::from_parse_error(error, Path::ROOT, arena));
        }
        let mut state = ParseState::empty(arena);
        self.read_as_empty(&mut state, input.finish)?;
        Ok(state)
    }

    /// Treats empty input as `{}`, unless the output may have been truncated before the arguments.
    fn read_as_empty<'a>(&self, state: &mut ParseState<'a>, finish: Finish) -> ExtractResult<'a> {
        let is_call = self.name.is_some() && self.get_argument_types().contains(Types::OBJECT);
        if is_call && self.options.repair && (finish == Finish::Normal || !self.has_properties()) {
            state.unwrap_value(Value::EMPTY_OBJECT, RepairCode::EmptyText);
            return Ok(());
        }
        let reason = if finish == Finish::Normal { Reason::Syntax } else { Reason::Truncated };
        Err(Failure::at_root(reason, IssueCode::Empty, messages::EMPTY))
    }

    fn has_properties(&self) -> bool {
        self.get_schema().map(|schema| schema.get_graph()).is_none_or(|graph| {
            graph.any_in_place(Graph::ENTRY, &mut |node| {
                let additional = node.get_subschema(Applicator::AdditionalProperties);
                node.lists_properties()
                    || !node.key_patterns.is_empty()
                    || additional.is_some_and(|id| graph[id].allowed_types != Types::NONE)
            })
        })
    }

    #[inline]
    fn unwrap_arguments<'a>(&'a self, state: &mut ParseState<'a>, finish: Finish) -> ExtractResult<'a> {
        for _ in 0..MAX_UNWRAP_DEPTH {
            let is_unwrapped = match state.value {
                Value::Object(members) => may_be_envelope(members) && self.unwrap_envelope(state)?,
                _ => {
                    !self.get_argument_types().allows_value(&state.value)
                        && self.unwrap_string_or_array(state, finish)?
                }
            };
            if !is_unwrapped {
                break;
            }
        }
        Ok(())
    }

    /// Unwraps arguments from a string or an array, if the schema allows neither.
    #[cold]
    fn unwrap_string_or_array<'a>(
        &self,
        state: &mut ParseState<'a>,
        finish: Finish,
    ) -> ExtractResult<'a, bool> {
        match state.value {
            Value::String(text) if is_blank(text) => self.read_as_empty(state, finish)?,
            Value::String(text) if text.trim_start().starts_with(['{', '[', '"', '`']) => {
                let arena = state.arena;
                let located = state
                    .parse_embedded_json(text, Path::ROOT)
                    .map_err(|error| Failure::from_parse_error(error, Path::ROOT, arena))?;
                state.text_repairs.merge(located.repairs);
                state.unwrap_value(located.value, RepairCode::DoubleEncoded);
            }
            Value::Array([only @ Value::Object(_)]) => state.enter_envelope(PathSegment::Index(0), *only),
            Value::Null | Value::Array([]) if self.name.is_some() && !self.has_properties() => {
                self.read_as_empty(state, finish)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[cold]
    fn unwrap_envelope<'a>(&'a self, state: &mut ParseState<'a>) -> ExtractResult<'a, bool> {
        let (mut inner, mut name_member, mut has_id) = (None, None, false);
        for &(key, value) in state.value.members() {
            match EnvelopeMember::classify(key, value) {
                Some(EnvelopeMember::Name(name)) if name_member.is_none() => name_member = Some((key, name)),
                Some(EnvelopeMember::Type(block_type)) if is_tool_call_type(block_type) => {}
                Some(EnvelopeMember::CallId) => has_id = true,
                Some(role @ (EnvelopeMember::Arguments | EnvelopeMember::NestedCall))
                    if inner.is_none() && !self.declares_property(key) =>
                {
                    inner = Some((role, key, value))
                }
                _ => return Ok(false),
            }
        }
        let Some((role, inner_key, inner)) = inner else { return Ok(false) };
        let is_json_text = inner.as_str().is_some_and(|text| {
            text.trim_start().starts_with('{') || (name_member.is_some() && is_blank(text))
        });
        let is_nested_call = matches!(role, EnvelopeMember::NestedCall);
        // An outer key that is also a property of the tool, and is absent from `inner`, may be an argument.
        let is_argument = |&(outer_key, _): &(&str, Value)| {
            outer_key != "name" && self.declares_property(outer_key) && inner.get(outer_key).is_none()
        };
        if !(inner.is_object() || is_json_text || self.get_argument_types() == Types::from_value(&inner))
            || (has_id && name_member.is_none() && !is_nested_call)
            || (is_nested_call && inner.get("name").is_none())
            || (!is_nested_call && state.value.members().iter().any(is_argument))
            || self.is_valid_without_unwrapping(state)
        {
            return Ok(false);
        }
        match name_member {
            Some((key, name))
                if !self.matches_tool_name(name) && (self.declares_property(key) || self.name.is_none()) =>
            {
                return Ok(false);
            }
            Some((_, name)) => self.check_tool_name(name, state.arena)?,
            None => {}
        }
        state.enter_envelope(PathSegment::Key(inner_key), inner);
        Ok(true)
    }

    /// Under an open schema, an object that resembles an envelope may be the intended arguments.
    fn is_valid_without_unwrapping<'a>(&'a self, state: &ParseState<'a>) -> bool {
        let unknown_keys = if self.options.unknown_keys == UnknownKeys::Allow {
            UnknownKeys::Allow
        } else {
            UnknownKeys::Reject
        };
        self.get_schema().is_some_and(|schema| {
            let mut probe = ParseState::empty(state.arena);
            probe.replace_value(state.value);
            normalize_and_validate(
                schema,
                NormalizePolicy::new(schema.get_graph(), false, false, unknown_keys),
                &mut probe,
            )
            .is_ok()
        })
    }

    fn check_tool_name<'a>(&self, name: &'a str, arena: &'a Bump) -> ExtractResult<'a> {
        if self.name.is_none() || self.matches_tool_name(name) {
            return Ok(());
        }
        let message = arena.alloc_str(&messages::format_other_tool(name));
        Err(Failure {
            excerpt: Some(name),
            ..Failure::at_root(Reason::Ambiguous, IssueCode::OtherTool, message)
        })
    }
}

/// A fast check that excludes most objects.
#[inline]
fn may_be_envelope(members: &[Member]) -> bool {
    members.len() <= 4
        && members.iter().any(|&(key, value)| {
            matches!(
                EnvelopeMember::classify(key, value),
                Some(EnvelopeMember::Arguments | EnvelopeMember::NestedCall)
            )
        })
}

fn is_blank(text: &str) -> bool {
    text.chars().all(crate::json::is_space)
}
