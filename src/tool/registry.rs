//! Operations on a set of tools for one provider: names, shared request limits and definitions.

use bumpalo::Bump;

use crate::convert::{Change, ChangeCode, ConvertOptions, convert_schema};
use crate::diagnostics::{
    FEEDBACK_LIMIT, Failure, FeedbackContext, FeedbackSubject, IssueCode, Reason, Rejection, messages,
};
use crate::json::{Path, Value, normalize_tool_name};
use crate::provider::{
    Declaration, Provider, RequestBudget, Rules, Target, write_output_format, write_tools_field,
};
use crate::schema::{Graph, SchemaError};

/// A tool to convert. Its schema is loaded, but does not need a compiled validator.
pub struct ToolEntry<'g, 'a> {
    pub name: &'a str,
    pub description: Option<&'a str>,
    pub graph: &'g Graph<'a>,
    pub allows_unknown_keys: bool,
    pub applies_defaults: bool,
    pub omits_format_patterns: bool,
}

pub struct ConvertedTools<'a> {
    /// The value of the request field.
    pub payload: Value<'a>,
    /// For each entry, its wire definition and the changes from the original.
    pub tools: Vec<(Declaration<'a>, Vec<Change<'a>>)>,
}

/// Converts tools whose names are distinct. Changes are listed only if `explain` is set.
pub fn convert_tools<'a>(
    entries: &[ToolEntry<'_, 'a>],
    target: Target,
    explain: bool,
    arena: &'a Bump,
) -> Result<ConvertedTools<'a>, SchemaError> {
    let rules = target.get_rules();
    if entries.len() > rules.max_tools {
        let (count, limit) = (entries.len(), rules.max_tools);
        return Err(SchemaError::without_path(format!(
            "{count} tools exceed this provider's limit of {limit} per request"
        )));
    }
    let tools = convert_entries(entries, target, rules, explain, rules.request_budget, arena);
    let declarations: Vec<_> = tools.iter().map(|tool| tool.0).collect();
    Ok(ConvertedTools { payload: write_tools_field(target, &declarations, arena), tools })
}

/// Converts a structured output schema.
pub fn convert_output_schema<'a>(
    entry: ToolEntry<'_, 'a>,
    provider: Provider,
    strict: Option<bool>,
    explain: bool,
    arena: &'a Bump,
) -> ConvertedTools<'a> {
    // These providers support only strict structured output, so a schema over the limit is reduced in depth.
    let is_always_strict = matches!(provider, Provider::Anthropic | Provider::Bedrock);
    let target = Target::new(provider, if is_always_strict { Some(true) } else { strict });
    let tools = convert_entries(&[entry], target, target.get_output_rules(), explain, None, arena);
    ConvertedTools { payload: write_output_format(target, &tools[0].0, arena), tools }
}

/// Tools that exceed `remaining_budget` are converted without strict mode.
fn convert_entries<'a>(
    entries: &[ToolEntry<'_, 'a>],
    target: Target,
    rules: &'static Rules,
    explain: bool,
    mut remaining_budget: Option<RequestBudget>,
    arena: &'a Bump,
) -> Vec<(Declaration<'a>, Vec<Change<'a>>)> {
    let names: Vec<_> = entries.iter().map(|entry| entry.name).collect();
    let convert_entry = |(entry, name): (&ToolEntry<'_, 'a>, &'a str)| {
        let convert_for = |rules| {
            convert_schema(
                entry.graph,
                ConvertOptions {
                    rules,
                    allows_unknown_keys: entry.allows_unknown_keys,
                    applies_defaults: entry.applies_defaults,
                    omits_format_patterns: entry.omits_format_patterns,
                    explain,
                },
                arena,
            )
        };
        let mut changes = Vec::new();
        let mut record_change = |code, detail| changes.push(Change { path: Path::ROOT, code, detail });
        let (mut converted, mut strict) = (convert_for(rules), target.strict);
        match remaining_budget.map(|remaining_budget| remaining_budget.try_subtract(converted.cost)) {
            Some(Ok(rest)) => remaining_budget = Some(rest),
            Some(Err(limit)) => {
                record_change(
                    ChangeCode::NotStrict,
                    arena.alloc_str(&limit.format_limit(rules.request_budget.unwrap_or_default())),
                );
                (converted, strict) = (convert_for(Target { strict: false, ..target }.get_rules()), false);
            }
            None => {}
        }
        if name != entry.name {
            record_change(ChangeCode::ToolRenamed, name);
        }
        let mut description = entry.description.filter(|text| !text.trim().is_empty());
        if description.is_none() && rules.requires_tool_description {
            record_change(ChangeCode::DescriptionAdded, "");
            description = Some(entry.name);
        }
        changes.append(&mut converted.changes);
        (Declaration { name, description, schema: converted.schema, strict }, changes)
    };
    entries.iter().zip(rules.tool_names.assign_wire_names(&names, arena)).map(convert_entry).collect()
}

#[derive(Clone, Copy)]
pub struct ToolNames<'n> {
    pub wire: &'n str,
    pub original: &'n str,
}

/// Returns the index of the tool that a model's `name` refers to. Tries the wire name, the original name,
/// and then both without case or chat template markup. A match must be unique.
pub fn resolve_tool_name<'a>(
    name: &str,
    tools: &[ToolNames],
    arena: &'a Bump,
) -> Result<usize, Rejection<'a>> {
    let index = find_unique_tool(tools, &|tool| tool.wire == name)
        .or_else(|| find_unique_tool(tools, &|tool| tool.original == name))
        .or_else(|| find_tool_by_name_variant(name, tools));
    if let Some(index) = index {
        return Ok(index);
    }
    let wire_names: Vec<_> = tools.iter().map(|tool| tool.wire).collect();
    let failure = Failure::at_root(
        Reason::UnknownTool,
        IssueCode::UnknownTool,
        arena.alloc_str(&messages::format_unknown_tool(name, &wire_names)),
    );
    let to_wire_path = &|path: &[_]| crate::codec::Plan::default().map_to_wire_path(Value::Null, path);
    Err(failure.into_rejection(&FeedbackContext {
        subject: FeedbackSubject::Answer,
        max_length: FEEDBACK_LIMIT,
        map_to_wire: to_wire_path,
    }))
}

/// Returns the index of the tool that satisfies `is_match`, if exactly one does.
fn find_unique_tool(tools: &[ToolNames], is_match: &dyn Fn(&ToolNames) -> bool) -> Option<usize> {
    let index = tools.iter().position(is_match)?;
    (!tools[index + 1..].iter().any(is_match)).then_some(index)
}

/// Returns the index of the only tool whose name differs from `name` in case or chat template markup.
fn find_tool_by_name_variant(name: &str, tools: &[ToolNames]) -> Option<usize> {
    let (bare_name, lowercase_name) = (normalize_tool_name(name), name.to_ascii_lowercase());
    let is_variant = |tool_name: &str| normalize_tool_name(tool_name).eq_ignore_ascii_case(bare_name);
    // A tool's own name may resemble markup: `pay:2` does not mean `pay:1`, and may not mean `pay` beside it.
    let index = find_unique_tool(tools, &|tool| is_variant(tool.wire) || is_variant(tool.original))?;
    let is_match =
        |tool_name: &str| is_variant(tool_name) && lowercase_name.contains(&tool_name.to_ascii_lowercase());
    (is_match(tools[index].wire) || is_match(tools[index].original)).then_some(index)
}

pub fn create_duplicate_name_error(name: &str) -> SchemaError {
    SchemaError::without_path(format!("two tools are named {}", crate::text::quote(name)))
}
