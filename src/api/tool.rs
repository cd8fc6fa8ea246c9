//! A single tool, and the results of parsing its arguments.

use std::ops::Range;
use std::sync::Arc;

use bumpalo::Bump;

use crate::diagnostics::{IssueCode, Reason, Rejection};
use crate::finish_reason::Finish;
use crate::json::{Path, PathSegment, RepairCode};
use crate::schema::{Schema, SchemaError};
use crate::tool::{ArgumentParser, Input, Options, Stage};

/// A tool with a compiled schema. Cloning it is cheap.
#[derive(Clone)]
pub struct Tool {
    pub(super) name: String,
    pub(super) description: Option<String>,
    pub(super) options: Options,
    pub(super) parser: Arc<ArgumentParser>,
}

/// Arguments that are valid against the tool's schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Accepted {
    pub value: serde_json::Value,
    pub repairs: Vec<Repair>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    /// Keys and indexes from the root.
    pub path: Vec<serde_json::Value>,
    pub code: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refused {
    pub reason: Reason,
    pub issues: Vec<Issue>,
    /// The message for the model.
    pub feedback: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issue {
    /// Keys and indexes from the root.
    pub path: Vec<serde_json::Value>,
    pub code: String,
    pub message: String,
}

impl Tool {
    pub fn new(name: &str, schema: &serde_json::Value, options: Options) -> Result<Self, SchemaError> {
        Self::from_json(name, &schema.to_string(), "{}", options)
    }

    /// Creates a tool from JSON text, which preserves property order. `documents` is a JSON object that maps
    /// URIs to the schemas that `schema` may reference.
    pub fn from_json(
        name: &str,
        schema: &str,
        documents: &str,
        options: Options,
    ) -> Result<Self, SchemaError> {
        let schema = Arc::new(Schema::new(schema, documents, options.formats)?);
        let parser = Arc::new(ArgumentParser::new(Some(name.to_owned()), Some(schema), options));
        Ok(Self { name: name.to_owned(), description: None, options, parser })
    }

    pub fn with_description(self, description: &str) -> Self {
        Self { description: Some(description.to_owned()), ..self }
    }

    /// Parses, repairs and validates the arguments in a model's `text`.
    pub fn parse(&self, text: &str, finish: Finish) -> Result<Accepted, Refused> {
        self.parser.parse_owned(Input::new(text, finish))
    }

    /// Returns the byte range in `text` of each repair or issue of `result`, which [`Self::parse`] returned for it.
    pub fn find_ranges(&self, text: &str, result: &Result<Accepted, Refused>) -> Vec<Range<usize>> {
        let arena = Bump::new();
        let finder = self.parser.create_range_finder(text, &arena);
        match result {
            Ok(Accepted { repairs, .. }) => repairs
                .iter()
                .filter_map(|repair| {
                    Some(
                        finder
                            .find_repair(to_path(&repair.path, &arena), RepairCode::from_code(repair.code)?),
                    )
                })
                .collect(),
            Err(Refused { issues, .. }) => issues
                .iter()
                .filter_map(|issue| {
                    Some(finder.find_issue(to_path(&issue.path, &arena), IssueCode::from_code(&issue.code)?))
                })
                .collect(),
        }
    }

    /// Validates `value` against the schema, without repairs or defaults.
    pub fn validate(&self, value: &serde_json::Value) -> Result<(), Refused> {
        self.parser
            .parse_owned(Input {
                stage: Stage::ValidateOnly,
                ..Input::new(&value.to_string(), Finish::Unknown)
            })
            .map(drop)
    }
}

/// Locates the JSON in a model's `text` and repairs its syntax, without a schema.
pub fn parse_json(text: &str) -> Result<Accepted, Refused> {
    ArgumentParser::new(None, None, Options::default()).parse_owned(Input::new(text, Finish::Unknown))
}

impl ArgumentParser {
    pub(super) fn parse_owned(&self, input: Input) -> Result<Accepted, Refused> {
        let arena = Bump::new();
        let state = self.parse_arguments(input, &arena).map_err(|failure| self.format_failure(failure))?;
        let repairs = state
            .get_all_repairs()
            .map(|repair| Repair { path: to_owned_path(repair.path), code: repair.code.as_str() });
        Ok(Accepted { value: state.value.to_serde(), repairs: repairs.collect() })
    }
}

impl From<Rejection<'_>> for Refused {
    fn from(rejection: Rejection) -> Self {
        let issues = rejection.get_reported_issues().map(|issue| {
            let mut message = String::new();
            issue.write_message(&mut message);
            Issue { path: to_owned_path(issue.path), code: issue.code.as_str().to_owned(), message }
        });
        Self { reason: rejection.failure.reason, issues: issues.collect(), feedback: rejection.feedback }
    }
}

impl std::fmt::Display for Refused {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.feedback)
    }
}

impl std::error::Error for Refused {}

pub(super) fn to_owned_path(path: Path) -> Vec<serde_json::Value> {
    let to_value = |segment| match segment {
        PathSegment::Key(key) => serde_json::Value::from(key),
        PathSegment::Index(index) => index.into(),
    };
    path.to_segments().into_iter().map(to_value).collect()
}

fn to_path<'a>(segments: &'a [serde_json::Value], arena: &'a Bump) -> Path<'a> {
    segments.iter().fold(Path::ROOT, |path, segment| match segment.as_str() {
        Some(key) => path.join(PathSegment::Key(key), arena),
        None => path.join(PathSegment::Index(segment.as_u64().unwrap_or_default() as usize), arena),
    })
}
