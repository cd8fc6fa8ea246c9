//! A set of tools converted for one provider, and linting of definitions.

use bumpalo::Bump;

use super::tool::to_owned_path;
use super::{Accepted, Refused, Tool};
use crate::finish_reason::Finish;
use crate::json::{Limits, Path, parse_strict_json, parse_trusted_json};
use crate::normalize::UnknownKeys;
use crate::provider::Target;
use crate::schema::SchemaError;
use crate::tool::{
    ArgumentParser, Input, ToolEntry, ToolNames, convert_tools, create_duplicate_name_error,
    resolve_tool_name,
};

/// A change made by conversion, or a lint finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub tool: String,
    /// Keys and indexes from the root of the tool's schema.
    pub path: Vec<serde_json::Value>,
    pub code: &'static str,
    pub message: String,
    /// For a lint finding: the provider accepts the definition, but part of it has no effect.
    pub is_warning: bool,
    /// For a lint finding about a tool whose name is missing or not unique: its path in the definitions.
    pub location: Option<Vec<serde_json::Value>>,
}

impl Remark {
    fn new(tool: &str, path: Path, code: &'static str, message: String) -> Self {
        Self {
            tool: tool.to_owned(),
            path: to_owned_path(path),
            code,
            message,
            is_warning: false,
            location: None,
        }
    }
}

/// Returns what the provider would reject in `definitions`, the items of a request's `tools`. `target.strict`
/// applies to definitions that have no `strict` field.
///
/// ```
/// use toolgate::{Provider, Target, lint};
///
/// let tool = serde_json::json!({ "name": "get weather", "input_schema": { "type": "object" } });
/// assert_eq!(lint(&[tool], Target::new(Provider::Anthropic, None))[0].code, "tool-name");
/// ```
pub fn lint(definitions: &[serde_json::Value], target: Target) -> Vec<Remark> {
    let arena = Bump::new();
    let parse_definition = |definition: &serde_json::Value| {
        parse_trusted_json(arena.alloc_str(&definition.to_string()), &arena)
            .map_or_else(|_| Default::default(), |(value, _)| value)
    };
    let definitions: Vec<_> = definitions.iter().map(parse_definition).collect();
    let findings = crate::lint::lint_definitions(&definitions, target, &arena).into_iter();
    findings
        .map(|finding| Remark {
            is_warning: finding.code.is_warning(),
            location: finding.location.map(to_owned_path),
            ..Remark::new(
                finding.tool,
                finding.path,
                finding.code.as_str(),
                finding.code.format_message(finding.detail),
            )
        })
        .collect()
}

/// Tools converted for one provider.
pub struct Toolkit {
    definitions: String,
    changes: Vec<Remark>,
    /// The wire name, original name and parser of each tool.
    tools: Vec<([String; 2], ArgumentParser)>,
}

impl Toolkit {
    pub fn new(tools: &[Tool], target: Target) -> Result<Self, SchemaError> {
        let arena = Bump::new();
        let mut entries: Vec<ToolEntry> = Vec::new();
        for Tool { name, description, options, parser } in tools {
            if entries.iter().any(|earlier| earlier.name == name) {
                return Err(create_duplicate_name_error(name));
            }
            let (description, allows_unknown_keys) =
                (description.as_deref(), options.unknown_keys == UnknownKeys::Allow);
            entries.extend(parser.get_schema().map(|schema| ToolEntry {
                name,
                description,
                graph: schema.get_graph(),
                allows_unknown_keys,
                applies_defaults: options.defaults,
                omits_format_patterns: true,
            }));
        }
        let converted = convert_tools(&entries, target, true, &arena)?;
        let changes = tools.iter().zip(&converted.tools).flat_map(|(tool, (_, changes))| {
            changes.iter().map(|change| {
                Remark::new(&tool.name, change.path, change.code.as_str(), change.format_message())
            })
        });
        let parsers = tools.iter().zip(&converted.tools).map(|(tool, (definition, _))| {
            let parser =
                tool.parser.with_wire_schema(definition.name, Target { strict: definition.strict, ..target });
            ([definition.name.to_owned(), tool.name.clone()], parser)
        });
        Ok(Self {
            definitions: converted.payload.to_json(),
            changes: changes.collect(),
            tools: parsers.collect(),
        })
    }

    /// Returns the request's `tools` field as JSON text, with properties in their original order.
    pub fn definitions_json(&self) -> &str {
        &self.definitions
    }

    /// Returns [`Self::definitions_json`] as a parsed value.
    pub fn definitions(&self) -> serde_json::Value {
        parse_trusted_json(&self.definitions, &Bump::new())
            .map_or_else(|_| Default::default(), |(value, _)| value.to_serde())
    }

    /// Returns the changes that conversion made.
    pub fn changes(&self) -> &[Remark] {
        &self.changes
    }

    /// Decodes the arguments from the wire schema, then continues as [`Tool::parse`].
    pub fn parse(&self, name: &str, text: &str, finish: Finish) -> Result<Accepted, Refused> {
        self.find_parser(name)?.parse_owned(Input::new(text, finish))
    }

    /// Encodes `arguments` for the wire schema.
    pub fn encode(&self, name: &str, arguments: &serde_json::Value) -> Result<serde_json::Value, Refused> {
        let (arena, text, parser) = (Bump::new(), arguments.to_string(), self.find_parser(name)?);
        let value = parse_strict_json(&text, &arena, Limits::ARGUMENTS);
        Ok(value.map_or_else(|_| arguments.clone(), |value| parser.encode(value, &arena).to_serde()))
    }

    fn find_parser(&self, name: &str) -> Result<&ArgumentParser, Refused> {
        let names: Vec<_> =
            self.tools.iter().map(|([wire, original], _)| ToolNames { wire, original }).collect();
        Ok(&self.tools[resolve_tool_name(name, &names, &Bump::new())?].1)
    }
}
