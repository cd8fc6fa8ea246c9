//! Reports what a provider would reject in tool definitions, and warns of keywords that have no effect.

mod finding;
mod spelling;
mod validity;
mod walker;

use std::collections::{HashMap, HashSet};

use bumpalo::Bump;

pub use finding::{Finding, FindingCode};

use crate::json::{Path, PathSegment, Value};
use crate::provider::{
    ParsedDeclaration, Provider, RequestBudget, Target, describe_envelope, parse_definitions, table,
};
use finding::FindingLog;
use walker::{check_schema, lacks_description};

/// `definitions` is the value of a request's `tools`. A tool's own `strict` overrides `target.strict`.
pub fn lint_definitions<'a>(definitions: &[Value<'a>], target: Target, arena: &'a Bump) -> Vec<Finding<'a>> {
    let tools = parse_definitions(target.provider, definitions, arena);
    let get_name =
        |tool: &ParsedDeclaration<'a>| tool.fields.get_or_null("name").as_str().unwrap_or_default();
    let mut name_counts: HashMap<&str, usize> = HashMap::new();
    for tool in &tools {
        *name_counts.entry(get_name(tool)).or_default() += 1;
    }
    let resolve_target = |tool: &ParsedDeclaration| match tool.fields.get_or_null("strict") {
        Value::Bool(strict) => Target::new(target.provider, Some(strict)),
        _ => target,
    };
    let strict_rules = Target::new(target.provider, Some(true)).get_rules();
    let all_must_be_strict =
        strict_rules.all_strict_or_none && tools.iter().any(|tool| resolve_target(tool).strict);
    let mut findings = FindingLog::new(arena);
    let mut names = HashSet::new();
    let mut remaining_budget = strict_rules.request_budget;
    for (index, tool) in tools.iter().enumerate() {
        let (name, target) = (get_name(tool), resolve_target(tool));
        let is_ambiguous = name.is_empty() || name_counts[name] > 1;
        findings.start_tool(name, is_ambiguous.then_some(tool.location));
        if index == strict_rules.max_tools {
            findings.add_finding(Path::ROOT, FindingCode::TooManyTools, &[&index.to_string()]);
        }
        if !name.is_empty() && !names.insert((tool.namespace, name)) {
            findings.add_finding(Path::ROOT, FindingCode::DuplicateName, &[]);
        }
        if tool.is_defined_tool {
            check_defined_tool(tool, &mut findings);
            continue;
        }
        if all_must_be_strict && !target.strict {
            findings.add_finding(Path::ROOT, FindingCode::StrictMixed, &[]);
        }
        let cost = check_tool(tool, name, target, &mut findings);
        if target.strict
            && let Some(budget) = remaining_budget
        {
            let result = budget.try_subtract(cost);
            if let Err(limit) = result {
                let limit = limit.format_limit(strict_rules.request_budget.unwrap_or_default());
                findings.add_finding(Path::ROOT, FindingCode::RequestBudget, &[&limit]);
            }
            remaining_budget = result.ok();
        }
    }
    findings.into_findings()
}

/// Conversion removes whatever the provider would reject, so only the warnings apply.
fn check_defined_tool<'a>(tool: &ParsedDeclaration<'a>, findings: &mut FindingLog<'a>) {
    findings.ignores_errors = true;
    check_schema(tool.schema.unwrap_or_default(), Path::ROOT, &table::STANDARD, findings);
}

/// Checks one tool, and returns how much of the request budget it uses.
fn check_tool<'a>(
    tool: &ParsedDeclaration<'a>,
    name: &str,
    target: Target,
    findings: &mut FindingLog<'a>,
) -> RequestBudget {
    let ParsedDeclaration { fields, schema, has_valid_envelope, .. } = *tool;
    let is_openapi = target.provider == Provider::Gemini && !fields.get_or_null("parameters").is_null();
    let rules = if is_openapi { &table::GEMINI_PARAMETERS } else { target.get_rules() };
    if !has_valid_envelope || (schema.is_none() && rules.requires_schema) {
        findings.add_finding(Path::ROOT, FindingCode::Envelope, &[describe_envelope(target.provider)]);
    }
    if !rules.tool_names.allows_name(name) {
        findings.add_finding(Path::ROOT, FindingCode::ToolName, &[&rules.tool_names.format_requirement()]);
    }
    if rules.requires_tool_description && lacks_description(fields) {
        findings.add_finding(Path::ROOT, FindingCode::NoDescription, &[]);
    }
    let cost = schema.map(|schema| check_schema(schema, Path::ROOT, rules, findings)).unwrap_or_default();
    let omits_strict = !matches!(fields.get_or_null("strict"), Value::Bool(_));
    if target.provider == Provider::OpenaiResponses && omits_strict && cost.optional_properties > 0 {
        findings.add_finding(Path::ROOT, FindingCode::StrictOmitted, &[]);
    }
    if target.provider == Provider::Mcp
        && let Some(output) = fields.get("outputSchema")
    {
        check_schema(
            output,
            Path::ROOT.join(PathSegment::Key("outputSchema"), findings.get_arena()),
            rules,
            findings,
        );
    }
    RequestBudget { tools: 1, ..cost }
}
