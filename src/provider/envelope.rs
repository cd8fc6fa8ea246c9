//! Definition envelopes: the provider-specific JSON around a schema in a request.

use bumpalo::Bump;

use super::target::{Provider, Target};
use crate::json::{Member, Path, PathSegment, Value, object};

/// A tool or output format, with its wire name and wire schema.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub name: &'a str,
    pub description: Option<&'a str>,
    pub schema: Value<'a>,
    pub strict: bool,
}

impl<'a> Declaration<'a> {
    /// Writes the members of `prefix`, the name, the description, `schema`, and `strict` if `includes_strict`.
    fn write_object(
        &self,
        prefix: &[Member<'a>],
        schema: Member<'a>,
        includes_strict: bool,
        arena: &'a Bump,
    ) -> Value<'a> {
        let description = self.description.map(|text| ("description", text.into()));
        let strict = includes_strict.then_some(("strict", self.strict.into()));
        Value::object(
            arena,
            &[prefix, &[("name", self.name.into())], description.as_slice(), &[schema], strict.as_slice()]
                .concat(),
        )
    }
}

/// Writes the value of a request's `tools` field.
pub fn write_tools_field<'a>(target: Target, tools: &[Declaration<'a>], arena: &'a Bump) -> Value<'a> {
    use Provider::*;
    let Target { provider, strict } = target;
    // Responses treats an omitted `strict` as true, and a proxy may forward a Chat request to Responses.
    let always_includes_strict =
        strict || matches!(provider, Openai | OpenaiResponses | OpenaiCompatible | Generic);
    let definitions = tools.iter().map(|tool| {
        let write = |prefix, key, schema| {
            tool.write_object(prefix, (key, schema), always_includes_strict || tool.strict, arena)
        };
        match provider {
            OpenaiResponses => write(&[("type", Value::String("function"))], "parameters", tool.schema),
            Anthropic => write(&[], "input_schema", tool.schema),
            Gemini => write(&[], "parametersJsonSchema", tool.schema),
            Bedrock => {
                object!(arena, "toolSpec" => write(&[], "inputSchema", object!(arena, "json" => tool.schema)))
            }
            Mcp => write(&[], "inputSchema", tool.schema),
            Openai | OpenaiCompatible | Mistral | Deepseek | WorkersAi | Generic | LlamaCpp | Vllm
            | Ollama => {
                object!(arena, "type" => "function", "function" => write(&[], "parameters", tool.schema))
            }
        }
    });
    match Value::array(arena, definitions) {
        list if provider == Gemini && !tools.is_empty() => {
            Value::array(arena, [object!(arena, "functionDeclarations" => list)])
        }
        list => list,
    }
}

/// Writes the value of the request field that enables structured output.
pub fn write_output_format<'a>(target: Target, output: &Declaration<'a>, arena: &'a Bump) -> Value<'a> {
    use Provider::*;
    const JSON_SCHEMA: Member = ("type", Value::String("json_schema"));
    let with_type = |member| Value::object(arena, &[JSON_SCHEMA, member]);
    let schema = ("schema", output.schema);
    match target.provider {
        Openai | OpenaiCompatible | Mistral | Generic | LlamaCpp | Vllm | Ollama => {
            with_type(("json_schema", output.write_object(&[], schema, true, arena)))
        }
        OpenaiResponses => output.write_object(&[JSON_SCHEMA], schema, true, arena),
        Anthropic => with_type(schema),
        Gemini => {
            object!(arena, "responseMimeType" => "application/json", "responseJsonSchema" => output.schema)
        }
        Deepseek => object!(arena, "type" => "json_object"),
        Bedrock => {
            let text = Value::String(arena.alloc_str(&output.schema.to_json()));
            with_type((
                "structure",
                object!(arena, "jsonSchema" => output.write_object(&[], ("schema", text), false, arena)),
            ))
        }
        WorkersAi => with_type(("json_schema", output.schema)),
        Mcp => output.schema,
    }
}

/// The keys under which any provider expects the schema. Gemini's REST API also accepts snake case.
const SCHEMA_KEYS: [&str; 5] =
    ["parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema"];

/// The key under which JavaScript passes the schema of a tool from `defineTool`.
const DEFINED_TOOL_KEY: &str = "~schema";

/// One function declaration in a hand-written definition.
#[derive(Clone, Copy)]
pub struct ParsedDeclaration<'a> {
    /// Its path in the request's `tools`.
    pub location: Path<'a>,
    /// The name of the Responses namespace that contains it.
    pub namespace: Option<&'a str>,
    /// It is a tool from `defineTool`, which is converted before it is sent.
    pub is_defined_tool: bool,
    /// The object that holds its name and description.
    pub fields: Value<'a>,
    pub schema: Option<Value<'a>>,
    /// Whether the envelope is the one that the provider expects. If not, parsing is best-effort.
    pub has_valid_envelope: bool,
}

/// Returns the function declarations in `definitions`, the value of a request's `tools`.
pub fn parse_definitions<'a>(
    provider: Provider,
    definitions: &[Value<'a>],
    arena: &'a Bump,
) -> Vec<ParsedDeclaration<'a>> {
    let mut declarations = Vec::new();
    for (index, &definition) in definitions.iter().enumerate() {
        let location = Path::ROOT.join(PathSegment::Index(index), arena);
        let is_namespace = provider == Provider::OpenaiResponses
            && definition.get_or_null("type").as_str() == Some("namespace");
        let list_keys: &[&str] =
            if is_namespace { &["tools"] } else { &["functionDeclarations", "function_declarations"] };
        let Some(&(key, Value::Array(items))) =
            definition.members().iter().find(|member| list_keys.contains(&member.0))
        else {
            declarations.extend(parse_function(provider, definition, location));
            continue;
        };
        let list_location = location.join(PathSegment::Key(key), arena);
        declarations.extend(items.iter().enumerate().filter_map(|(index, &item)| {
            let location = list_location.join(PathSegment::Index(index), arena);
            if is_namespace {
                let namespace = definition.get_or_null("name").as_str();
                return parse_function(provider, item, location)
                    .map(|function| ParsedDeclaration { namespace, ..function });
            }
            // Gemini rejects unknown fields.
            let has_valid_nesting = provider == Provider::Gemini && item.get("strict").is_none();
            Some(parse_declaration(provider, item, location, has_valid_nesting))
        }));
    }
    declarations
}

/// Parses a definition of one function. Returns `None` for a provider's built-in tool.
fn parse_function<'a>(
    provider: Provider,
    definition: Value<'a>,
    location: Path<'a>,
) -> Option<ParsedDeclaration<'a>> {
    if let schema @ Some(_) = definition.get(DEFINED_TOOL_KEY) {
        return Some(ParsedDeclaration {
            schema,
            is_defined_tool: true,
            ..parse_declaration(provider, definition, location, true)
        });
    }
    let (function, tool_spec) = (definition.get("function"), definition.get("toolSpec"));
    let fields = function.or(tool_spec).unwrap_or(definition);
    let kind = definition.get_or_null("type").as_str();
    let is_flat = function.or(tool_spec).is_none();
    let is_built_in = match provider {
        _ if !is_flat || SCHEMA_KEYS.iter().any(|key| fields.get(key).is_some()) => false,
        Provider::Mcp => false,
        Provider::Gemini | Provider::Bedrock => !fields.members().is_empty() && fields.get("name").is_none(),
        Provider::Anthropic => kind.is_some_and(|kind| !matches!(kind, "custom" | "function")),
        _ => kind.is_some_and(|kind| kind != "function"),
    };
    let is_chat = function.is_some() && kind == Some("function");
    let has_valid_nesting = match provider {
        Provider::OpenaiResponses => is_flat && kind == Some("function"),
        Provider::Anthropic => is_flat && kind.is_none_or(|kind| kind == "custom"),
        Provider::Mcp => is_flat,
        Provider::Gemini => false,
        Provider::Bedrock => tool_spec.is_some(),
        Provider::WorkersAi => is_chat || (is_flat && fields.get("name").is_some()),
        Provider::Mistral => {
            let has_only_keys =
                |object: Value, keys: &[&str]| object.members().iter().all(|member| keys.contains(&member.0));
            is_chat
                && has_only_keys(definition, &["type", "function"])
                && has_only_keys(fields, &["name", "description", "parameters", "strict"])
        }
        _ => is_chat,
    };
    (!is_built_in).then(|| parse_declaration(provider, fields, location, has_valid_nesting))
}

fn parse_declaration<'a>(
    provider: Provider,
    fields: Value<'a>,
    location: Path<'a>,
    has_valid_nesting: bool,
) -> ParsedDeclaration<'a> {
    let mut schema_members =
        fields.members().iter().filter(|member| SCHEMA_KEYS.contains(&member.0) && !member.1.is_null());
    let (first, second) = (schema_members.next(), schema_members.next());
    let has_expected_key = first.is_none_or(|&(key, value)| match provider {
        Provider::Anthropic => key == "input_schema",
        Provider::Gemini => key.starts_with("parameters"),
        Provider::Bedrock => key == "inputSchema" && value.get("json").is_some(),
        Provider::Mcp => key == "inputSchema",
        _ => key == "parameters",
    });
    let schema =
        first.map(|&(key, value)| value.get("json").filter(|_| key == "inputSchema").unwrap_or(value));
    let has_valid_types = matches!(fields.get_or_null("strict"), Value::Null | Value::Bool(_))
        && matches!(fields.get_or_null("description"), Value::Null | Value::String(_));
    ParsedDeclaration {
        location,
        namespace: None,
        is_defined_tool: false,
        fields,
        schema,
        has_valid_envelope: has_valid_nesting && has_expected_key && has_valid_types && second.is_none(),
    }
}

/// Describes the envelope that `provider` expects.
pub fn describe_envelope(provider: Provider) -> &'static str {
    match provider {
        Provider::OpenaiResponses => "{ type: \"function\", name, description, parameters, strict }",
        Provider::Anthropic => "{ name, description, input_schema }",
        Provider::Gemini => {
            "{ functionDeclarations: [{ name, description, parameters }] }, or with parametersJsonSchema instead"
        }
        Provider::Bedrock => "{ toolSpec: { name, description, inputSchema: { json } } }",
        Provider::Mcp => "{ name, description, inputSchema }",
        _ => "{ type: \"function\", function: { name, description, parameters } }",
    }
}
