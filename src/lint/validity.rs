//! Checks that a schema is valid JSON Schema, and whether it is recursive. The loader detects most errors.
//! The additional checks here cover input that the loader tolerates but providers reject.

use std::collections::HashSet;

use super::finding::{FindingCode, FindingLog};
use crate::json::{Path, Value, parse_trusted_json};
use crate::provider::{ReferenceSupport, Rules};
use crate::schema::{
    Applicator, Graph, NodeId, SCHEMA_LIMITS, SchemaError, Types, check_definitions, load_graph, parse_schema,
};

/// Reports load errors and unsupported recursion. Returns false if `schema` is too large to inspect.
pub(super) fn check_schema_validity<'a>(
    schema: Value<'a>,
    path: Path<'a>,
    rules: &Rules,
    findings: &mut FindingLog<'a>,
) -> bool {
    let arena = findings.get_arena();
    let resolve_path = |relative: Path<'a>| {
        relative.to_segments().into_iter().fold(path, |parent, segment| parent.join(segment, arena))
    };
    let mut report_error = |error: SchemaError| {
        let segments =
            parse_trusted_json(arena.alloc_str(&error.path), arena).map_or(Value::Null, |parsed| parsed.0);
        findings.add_finding(
            resolve_path(Path::from_value(segments, arena)),
            FindingCode::InvalidSchema,
            &[&error.message],
        );
    };
    let mut text = String::new();
    schema.write_to_depth(&mut text, SCHEMA_LIMITS.max_depth + 1);
    if let Err(error) = parse_schema(&text, &bumpalo::Bump::new()) {
        report_error(error);
        return false;
    }
    // Gemini's `Schema` message has no references, and may encode its integers as strings.
    if rules.is_openapi {
        return true;
    }
    let restriction = match rules.references {
        ReferenceSupport::Acyclic => "not supported",
        ReferenceSupport::OptionalCycles => "supported only through a property that is not required",
        ReferenceSupport::Unsupported | ReferenceSupport::Any => "",
    };
    match check_definitions(schema, arena).and_then(|()| load_graph(schema, Value::EMPTY_OBJECT, arena)) {
        Err(error) => report_error(error),
        Ok(graph)
            if !restriction.is_empty()
                && let Some(id) = find_cycle(&graph, rules.references) =>
        {
            findings.add_finding(resolve_path(graph[id].path), FindingCode::Recursion, &[restriction]);
        }
        Ok(_) => {}
    }
    true
}

/// Returns a node that closes a cycle which `support` does not allow.
fn find_cycle(graph: &Graph, support: ReferenceSupport) -> Option<NodeId> {
    let get_successors = |id: NodeId| {
        let node = &graph[id];
        let required: HashSet<&str> = node.required.iter().copied().collect();
        let can_end_cycle = |name| support == ReferenceSupport::OptionalCycles && !required.contains(name);
        let properties = node.get_properties().filter(|entry| !can_end_cycle(entry.0)).map(|entry| entry.1);
        let other_links = node.links.iter().filter(|link| link.applicator != Applicator::Properties);
        other_links.flat_map(|link| link.targets.iter().copied()).chain(properties).collect::<Vec<NodeId>>()
    };
    let node_count = graph.get_nodes().len();
    let (mut is_visited, mut is_on_stack) = (vec![false; node_count], vec![false; node_count]);
    let mut stack = vec![(None, (0..node_count).rev().collect::<Vec<NodeId>>())];
    while let Some((parent, pending)) = stack.last_mut() {
        match pending.pop() {
            Some(id) if is_on_stack[id] => return *parent,
            Some(id) if is_visited[id] => {}
            Some(id) => {
                (is_visited[id], is_on_stack[id]) = (true, true);
                stack.push((Some(id), get_successors(id)));
            }
            None => {
                parent.inspect(|id| is_on_stack[*id] = false);
                stack.pop();
            }
        }
    }
    None
}

/// Describes the expected value of `keyword`, if `value` is invalid but tolerated by the loader.
pub(super) fn check_keyword_value(keyword: &str, value: Value, rules: &Rules) -> Option<&'static str> {
    let is_standard_type = |name: &Value| {
        let matches_name = |standard: &str| {
            name.as_str().is_some_and(|name| {
                name == standard || (rules.is_openapi && name.eq_ignore_ascii_case(standard))
            })
        };
        matches_name("integer") || Types::ALL.iter().any(|(_, type_name)| matches_name(type_name))
    };
    let has_duplicates = || {
        let mut seen = HashSet::new();
        !value.items().iter().filter_map(Value::as_str).all(|name| seen.insert(name))
    };
    let is_known = Applicator::from_code(keyword).is_some() || Types::constrained_by(keyword) != Types::ALL;
    let (is_valid, expected) = match (keyword, value) {
        ("type", _) => (
            is_standard_type(&value)
                || (value.is_container() && value.items().iter().all(is_standard_type) && !has_duplicates()),
            "string, number, integer, boolean, object, array or null, or an array of them",
        ),
        ("required", Value::Null | Value::Bool(_) | Value::Array(_)) => {
            (value.is_container() && !has_duplicates(), "an array of distinct property names")
        }
        ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => (false, "a number"),
        ("items", Value::Array(_)) => (rules.is_draft_7, "one schema; a tuple is written with prefixItems"),
        ("$id", _) => {
            (value.as_str().is_some_and(|id| referencing::uri::from_str(id).is_ok()), "a URI reference")
        }
        ("description" | "title", _) => (value.as_str().is_some(), "a string"),
        ("examples", _) => (matches!(value, Value::Array(_)), "an array"),
        (_, Value::Array([])) => {
            (!Applicator::from_code(keyword).is_some_and(Applicator::is_map), "an object")
        }
        (_, Value::Null) => (!is_known && keyword != "enum", "omitted rather than null"),
        _ => (true, ""),
    };
    (!is_valid).then_some(expected)
}
