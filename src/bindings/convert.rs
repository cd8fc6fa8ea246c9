//! Exports that convert schemas. None of them compiles a validator.

use std::collections::HashSet;

use bumpalo::Bump;
use serde::Deserialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::{Call, parse_options, with_buffers};
use crate::convert::write_standard_schema;
use crate::json::{Path, Value, parse_trusted_json, write_string};
use crate::lint::lint_definitions;
use crate::provider::{Provider, Target};
use crate::schema::{Graph, SchemaError, load_graph, parse_schema};
use crate::tool::{
    self, ConvertedTools, ToolEntry, ToolNames, convert_output_schema, convert_tools,
    create_duplicate_name_error,
};

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct ConversionOptions {
    provider: Provider,
    #[tsify(optional)]
    strict: Option<bool>,
    /// Whether the single input is a response format instead of a tool.
    #[serde(default)]
    is_response_format: bool,
    /// Whether to list `changes`. Formatting their messages takes as long as the conversion itself.
    #[serde(default)]
    include_changes: bool,
    /// Whether to write the wire schema that a version 1 cache key hashes: it describes every pattern, and
    /// has no `properties_to_clear`.
    #[serde(default)]
    is_for_cache_key: bool,
}

fn parse_and_load_graph<'a>(
    schema: &'a str,
    documents: &'a str,
    arena: &'a Bump,
) -> Result<Graph<'a>, SchemaError> {
    load_graph(parse_schema(schema, arena)?, parse_schema(documents, arena)?, arena)
}

/// Converts tools for a provider. The input has three lines per tool: `[name, description,
/// allowsUnknownKeys, appliesDefaults]`, the schema and its documents. Each tool is loaded separately, so an
/// invalid schema fails only its own tool.
#[wasm_bindgen(js_name = convertSchemas)]
pub fn convert_schemas(
    #[wasm_bindgen(unchecked_param_type = "ConversionOptions")] options: JsValue,
    length: usize,
) -> Result<(), JsValue> {
    let ConversionOptions { provider, strict, is_response_format, include_changes, is_for_cache_key } =
        parse_options(options)?;
    Ok(with_buffers(length, |Call { text, arena, output, .. }| {
        let lines: Vec<_> = text.split('\n').collect();
        let mut names = HashSet::new();
        let loaded = lines.as_chunks().0.iter().map(|&[header, schema, documents]| {
            let header = parse_trusted_json(header, arena).map_or(&[][..], |(value, _)| value.items());
            let [Value::String(name), description, allows_unknown_keys, applies_defaults] = *header else {
                return Err(SchemaError::without_path("a tool's `name` must be a string".into()));
            };
            let graph = parse_and_load_graph(schema, documents, arena)?;
            names
                .insert(name)
                .then_some((
                    name,
                    description.as_str(),
                    allows_unknown_keys.is_true(),
                    applies_defaults.is_true(),
                    graph,
                ))
                .ok_or_else(|| create_duplicate_name_error(name))
        });
        let loaded: Vec<_> = loaded.collect();
        let mut entries: Vec<_> = (loaded.iter().flatten())
            .map(|&(name, description, allows_unknown_keys, applies_defaults, ref graph)| ToolEntry {
                name,
                description,
                graph,
                allows_unknown_keys,
                applies_defaults: applies_defaults || is_for_cache_key,
                omits_format_patterns: !is_for_cache_key,
            })
            .collect();
        let converted = match is_response_format.then(|| entries.pop()).flatten() {
            Some(entry) => convert_output_schema(entry, provider, strict, include_changes, arena),
            None => convert_tools(&entries, Target::new(provider, strict), include_changes, arena)?,
        };
        let load_results: Vec<_> = loaded.iter().map(|tool| tool.as_ref().map(|tool| tool.0)).collect();
        write_converted(&converted, &load_results, is_response_format, include_changes, output);
        Ok::<_, SchemaError>(())
    })?)
}

/// Appends a `ConversionResult` of js/bindings/convert.ts. `load_results` has each tool's original name, or
/// its load error.
fn write_converted(
    converted: &ConvertedTools,
    load_results: &[Result<&str, &SchemaError>],
    is_response_format: bool,
    include_changes: bool,
    output: &mut String,
) {
    let mut changes = String::new();
    let mut converted_tools = converted.tools.iter();
    output.push_str("{\"tools\":[");
    for (index, load_result) in load_results.iter().enumerate() {
        output.push_str(if index > 0 { "," } else { "" });
        match load_result.map(|name| (name, converted_tools.next())) {
            Ok((name, Some((definition, tool_changes)))) => {
                output.push_str("{\"name\":");
                write_string(output, definition.name);
                output.push_str(if definition.strict { ",\"strict\":true}" } else { ",\"strict\":false}" });
                for change in tool_changes.iter().filter(|_| include_changes) {
                    write_diagnostic(
                        &mut changes,
                        name,
                        change.path,
                        change.code.as_str(),
                        &change.format_message(),
                    );
                    changes.push('}');
                }
            }
            Ok((_, None)) => output.push_str("null"),
            Err(error) => {
                output.extend(["{\"error\":{\"path\":", &error.path, ",\"message\":"]);
                write_string(output, &error.message);
                output.push_str("}}");
            }
        }
    }
    output.extend(["],\"changes\":[", &changes, "],\"payload\":"]);
    converted.payload.write(output);
    if let Some((only, _)) = converted.tools.first().filter(|_| is_response_format) {
        output.push_str(",\"schema\":");
        only.schema.write(output);
    }
    output.push('}');
}

/// Appends a change or a finding to `list`, the items of a JSON array. The caller closes the object.
fn write_diagnostic(list: &mut String, tool: &str, path: Path, code: &str, message: &str) {
    list.push_str(if list.is_empty() { "{\"tool\":" } else { ",{\"tool\":" });
    write_string(list, tool);
    list.push_str(",\"path\":");
    path.write(list);
    list.extend([",\"code\":\"", code, "\",\"message\":"]);
    write_string(list, message);
}

/// Writes the lint findings. The input is the value of a request's `tools`.
#[wasm_bindgen(js_name = lintDefinitions)]
pub fn write_findings(
    #[wasm_bindgen(unchecked_param_type = "ConversionOptions")] options: JsValue,
    length: usize,
) -> Result<(), JsValue> {
    let ConversionOptions { provider, strict, .. } = parse_options(options)?;
    with_buffers(length, |call| {
        let mut list = String::new();
        for finding in lint_definitions(call.parse_input().items(), Target::new(provider, strict), call.arena)
        {
            write_diagnostic(
                &mut list,
                finding.tool,
                finding.path,
                finding.code.as_str(),
                &finding.code.format_message(finding.detail),
            );
            if let Some(location) = finding.location {
                list.push_str(",\"location\":");
                location.write(&mut list);
            }
            list.push_str(if finding.code.is_warning() { ",\"isWarning\":true}" } else { "}" });
        }
        call.output.extend(["[", &list, "]"]);
    });
    Ok(())
}

/// Writes the index of the tool that a model's `name` refers to, or a failed result. The input is `[name,
/// [[wireName, originalName]]]`.
#[wasm_bindgen(js_name = resolveToolName)]
pub fn resolve_tool_name(length: usize) {
    with_buffers(length, |call| {
        let [name, tools] = *call.parse_input().items() else { return };
        let tools: Vec<_> = tools
            .items()
            .iter()
            .map(|tool| [0, 1].map(|index| tool.items()[index].as_str().unwrap_or_default()))
            .map(|[wire, original]| ToolNames { wire, original })
            .collect();
        match tool::resolve_tool_name(name.as_str().unwrap_or_default(), &tools, call.arena) {
            Ok(index) => Value::from_usize(call.arena, index).write(call.output),
            Err(rejection) => rejection.to_value(call.arena).write(call.output),
        }
    });
}

/// Bundles a schema and its documents into one schema, for Standard JSON Schema.
#[wasm_bindgen(js_name = bundleSchema)]
pub fn bundle_schema(length: usize, target: &str) -> Result<(), JsValue> {
    if !matches!(target, "draft-2020-12" | "draft-07") {
        return Err(format!("`target` must be draft-2020-12 or draft-07, got {target}").into());
    }
    with_buffers(length, |Call { text, arena, output, .. }| {
        let (schema, documents) = text.split_once('\n').unwrap_or((text, "{}"));
        write_standard_schema(&parse_and_load_graph(schema, documents, arena)?, target == "draft-07", arena)
            .write(output);
        Ok(())
    })
}
