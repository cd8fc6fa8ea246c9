//! The pipeline from a model's text to a valid value, or to feedback.

use std::sync::Arc;

use bumpalo::Bump;

use super::artifacts::may_contain_artifact;
use super::conversion::Conversion;
use crate::budget;
use crate::codec::Plan;
use crate::diagnostics::{
    FEEDBACK_LIMIT, Failure, FeedbackContext, FeedbackSubject, IssueCode, IssueList, Reason, Rejection,
    explain_failure, messages,
};
use crate::finish_reason::Finish;
use crate::json::{ParseError, ParseErrorKind, Path, PathSegment, RepairCode, Value};
use crate::normalize::{
    BranchPolicy, NormalizePolicy, ParseState, UnknownKeys, normalize_and_validate, preserve_number_digits,
};
use crate::provider::Target;
use crate::schema::{FormatMode, Graph, Schema, Types};
use crate::stream::Stream;
use crate::string_enum::string_enum;
use crate::text_calls::{self, TextCallError};

/// Options for parsing a tool's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// The policy for an object schema that has `properties` and does not constrain additional properties.
    pub unknown_keys: UnknownKeys,
    /// If `false`, only standard JSON with the exact types is accepted.
    pub repair: bool,
    /// Whether a valid `default` is filled in.
    pub defaults: bool,
    /// How known formats are asserted.
    pub formats: FormatMode,
    /// Whether a string with chat template markup or a misread escape is rejected, even if it is valid.
    pub reject_artifacts: bool,
    /// The maximum length of feedback, in UTF-16 code units.
    pub feedback_limit: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            unknown_keys: UnknownKeys::Reject,
            repair: true,
            defaults: true,
            formats: FormatMode::Strict,
            reject_artifacts: true,
            feedback_limit: FEEDBACK_LIMIT,
        }
    }
}

string_enum! {
    /// The part of the pipeline to run. JavaScript's `prepare` callback runs between `Extract` and `Normalize`.
    pub enum Stage {
        Full = "Full",
        /// Locate the arguments and decode them from the wire schema.
        Extract = "Extract",
        /// Normalize and validate standard JSON that is already decoded.
        Normalize = "Normalize",
        /// Validate standard JSON without modifying it.
        ValidateOnly = "ValidateOnly",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub text: &'a str,
    pub stage: Stage,
    pub finish: Finish,
    /// The numbers in `text` were already parsed as IEEE 754 doubles.
    pub is_rounded: bool,
    /// Lone surrogates in `text` were replaced with U+FFFD when it was encoded as UTF-8.
    pub is_lossy: bool,
}

impl<'a> Input<'a> {
    pub fn new(text: &'a str, finish: Finish) -> Self {
        Self { text, stage: Stage::Full, finish, is_rounded: false, is_lossy: false }
    }
}

/// Parses a model's arguments for one tool. Without a schema, it only locates and repairs JSON.
pub struct ArgumentParser {
    /// `None` for structured output.
    pub(super) name: Option<String>,
    pub(super) wire_name: Option<String>,
    pub(super) options: Options,
    schema: Option<(Arc<Schema>, NormalizePolicy)>,
    conversion: Option<Conversion>,
}

impl ArgumentParser {
    pub fn new(name: Option<String>, schema: Option<Arc<Schema>>, options: Options) -> Self {
        let policy = |schema: &Schema| {
            NormalizePolicy::new(schema.get_graph(), options.repair, options.defaults, options.unknown_keys)
        };
        let schema = schema.map(|schema| (Arc::clone(&schema), policy(&schema)));
        Self { wire_name: name.clone(), name, options, schema, conversion: None }
    }

    /// Returns a parser for values that a schema library validates afterwards.
    pub fn for_library(mut self, branch_policy: BranchPolicy, fills_defaults: bool) -> Self {
        if let Some((_, policy)) = &mut self.schema {
            *policy = policy.for_library(branch_policy, fills_defaults);
        }
        self
    }

    /// Returns a parser for arguments that follow the wire schema for `target`, under the tool name
    /// `wire_name`.
    pub fn with_wire_schema(&self, wire_name: &str, target: Target) -> Self {
        let rules = if self.name.is_some() { target.get_rules() } else { target.get_output_rules() };
        let conversion =
            self.schema.as_ref().map(|(schema, _)| Conversion::create(schema, rules, self.options));
        Self {
            name: self.name.clone(),
            wire_name: self.name.as_ref().map(|_| wire_name.to_owned()),
            options: self.options,
            schema: self.schema.clone(),
            conversion: conversion.filter(|conversion| !conversion.get_plan().is_identity()),
        }
    }

    pub fn get_schema(&self) -> Option<&Schema> {
        self.schema.as_ref().map(|entry| &*entry.0)
    }

    /// Returns the conversion plan, or `None` if wire values need no decoding.
    pub fn get_plan(&self) -> Option<&Plan<'_>> {
        self.conversion.as_ref().map(Conversion::get_plan)
    }

    /// Returns the types that the schema allows at the root.
    #[inline]
    pub(super) fn get_root_types(&self) -> Types {
        self.get_schema().map_or(Types::ALL, |schema| schema.get_graph()[Graph::ENTRY].allowed_types)
    }

    pub fn create_stream(&self) -> Stream<'_> {
        Stream::new(self.get_root_types(), self.get_plan().copied().unwrap_or_default())
    }

    #[inline]
    pub fn parse_arguments<'a>(
        &'a self,
        input: Input<'a>,
        arena: &'a Bump,
    ) -> Result<ParseState<'a>, Failure<'a>> {
        budget::reset();
        let mut state = self.extract(input, arena)?;
        match (&self.schema, input.stage) {
            (Some((schema, policy)), Stage::Full | Stage::Normalize) => {
                self.normalize_arguments(schema, *policy, &mut state, input.text)?
            }
            (Some((schema, _)), Stage::ValidateOnly) if schema.is_valid(&state.value) => {}
            (Some((schema, _)), Stage::ValidateOnly) => {
                return Err(explain_failure(
                    schema,
                    &state.value,
                    false,
                    IssueList::default(),
                    &mut state.validation_cache,
                    arena,
                ));
            }
            _ => preserve_number_digits(self.get_schema().filter(|_| self.options.repair), &mut state)?,
        }
        if input.is_lossy {
            let offset = input.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            return Err(Failure::from_parse_error(
                ParseError::new(ParseErrorKind::LoneSurrogate, input.text, offset),
                Path::ROOT,
                arena,
            ));
        }
        Ok(state)
    }

    /// Returns the arguments in `markup`, which is one call with a tag for each parameter, as JSON for the wire schema.
    pub fn convert_markup_to_json<'a>(
        &self,
        markup: &'a str,
        arena: &'a Bump,
    ) -> Result<String, Failure<'a>> {
        let wire_schema = self.conversion.as_ref().map_or(self.get_schema(), Conversion::get_wire_schema);
        let (wire_schema, schema) =
            wire_schema.zip(self.get_schema()).ok_or_else(|| TextCallError::Limit.to_failure())?;
        let allows_unknown_keys = self.options.unknown_keys == UnknownKeys::Allow;
        text_calls::convert_markup_to_json(markup, wire_schema, schema, allows_unknown_keys, arena)
    }

    #[inline]
    fn normalize_arguments<'a>(
        &'a self,
        schema: &'a Schema,
        policy: NormalizePolicy,
        state: &mut ParseState<'a>,
        text: &str,
    ) -> Result<(), Failure<'a>> {
        // Artifacts come first: one explains a missing property, and a default would hide a lost one.
        let checks_artifacts = self.options.reject_artifacts && may_contain_artifact(text);
        if checks_artifacts {
            self.check_artifacts(state.value, state.arena)?;
        }
        normalize_and_validate(schema, policy, state)?;
        if state.repairs.is_empty() {
            return Ok(());
        }
        if state.has_repair(RepairCode::StringToJson) {
            self.check_unquoted_words(state)?;
            if checks_artifacts {
                self.check_artifacts(state.value, state.arena)?;
            }
        }
        self.check_repairs_need_no_decoding(state)
    }

    /// The decoder skips a value under a misspelled key or in an item wrapper. After those repairs, the value is
    /// correct only if decoding would not change it.
    fn check_repairs_need_no_decoding<'a>(&'a self, state: &ParseState<'a>) -> Result<(), Failure<'a>> {
        if let Some(plan) = self.get_plan()
            && (state.has_repair(RepairCode::KeyCase) || state.has_repair(RepairCode::ItemWrapper))
        {
            let mut probe = ParseState::empty(state.arena);
            probe.value = state.value;
            if plan.decode(&mut probe).is_err() || probe.is_changed {
                return Err(Failure::at_root(Reason::Invalid, IssueCode::Shape, messages::UNDECODED_REPAIR));
            }
        }
        Ok(())
    }

    /// Formats `failure` with the names and paths of the wire schema.
    pub fn format_failure<'a>(&'a self, failure: Failure<'a>) -> Rejection<'a> {
        budget::reset();
        let (plan, value) = (self.get_plan().copied().unwrap_or_default(), failure.value);
        let is_value_error = failure.reason == Reason::Invalid;
        let to_wire_path = |path: &[PathSegment<'a>]| {
            if is_value_error || !path.is_empty() { plan } else { Plan::default() }
                .map_to_wire_path(value, path)
        };
        let subject =
            self.wire_name.as_deref().map_or(FeedbackSubject::Answer, |tool| FeedbackSubject::Call { tool });
        failure.into_rejection(&FeedbackContext {
            subject,
            max_length: self.options.feedback_limit,
            map_to_wire: &to_wire_path,
        })
    }

    /// Encodes `value` for the wire schema.
    pub fn encode<'a>(&'a self, value: Value<'a>, arena: &'a Bump) -> Value<'a> {
        budget::reset();
        self.get_plan().map_or(value, |plan| plan.encode(value, arena))
    }
}
