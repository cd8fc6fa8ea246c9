//! The properties that must hold for the conversion of any schema. The fuzz target checks them too.

use serde_json::Value;
use toolgate::internals::Schema;
use toolgate::{Finish, FormatMode, Options, Provider, Target, Tool, Toolkit, UnknownKeys, lint};

use super::byte_source::ByteSource;
use super::values::generate_value;

/// One target for each conversion strategy.
pub const TARGETS: [Target; 14] = [
    Target { provider: Provider::Openai, strict: true },
    Target { provider: Provider::Openai, strict: false },
    Target { provider: Provider::OpenaiCompatible, strict: true },
    Target { provider: Provider::OpenaiCompatible, strict: false },
    Target { provider: Provider::Anthropic, strict: true },
    Target { provider: Provider::Anthropic, strict: false },
    Target { provider: Provider::Gemini, strict: false },
    Target { provider: Provider::Mistral, strict: false },
    Target { provider: Provider::Deepseek, strict: true },
    Target { provider: Provider::Mcp, strict: false },
    Target { provider: Provider::Generic, strict: false },
    Target { provider: Provider::LlamaCpp, strict: false },
    Target { provider: Provider::Vllm, strict: false },
    Target { provider: Provider::Ollama, strict: false },
];

const SAMPLE_COUNT: usize = 12;

/// Converts `schema` and tests it with random values. Returns the number of round trips, or the first failure.
pub fn check_round_trip(schema: &str, target: Target, source: &mut ByteSource) -> Result<usize, String> {
    let unknown_keys = if source.is_one_in(8) { UnknownKeys::Allow } else { UnknownKeys::Reject };
    let options = Options { defaults: false, unknown_keys, ..Options::default() };
    let (Ok(tool), Ok(original)) =
        (Tool::from_json("t", schema, "{}", options), Schema::new(schema, "{}", FormatMode::Strict))
    else {
        return Ok(0);
    };
    let toolkit = Toolkit::new(std::slice::from_ref(&tool), target).map_err(|error| error.message)?;
    let definitions = toolkit.definitions();
    let wire_schema = get_wire_schema(&definitions[0]).to_string();
    let format_failure = |message: String| {
        format!("{message}\n  {target:?}, {unknown_keys:?}\n  schema {schema}\n  wire schema {wire_schema}")
    };
    if let Some(finding) = lint(&[definitions[0].clone()], target).iter().find(|finding| !finding.is_warning)
    {
        return Err(format_failure(format!("{finding:?}")));
    }
    let converted =
        Schema::new(&wire_schema, "{}", FormatMode::Strict).map_err(|error| format_failure(error.message))?;

    let mut round_trip_count = 0;
    for _ in 0..SAMPLE_COUNT {
        let (value, wire_value) =
            (generate_value(source, original.get_graph()), generate_value(source, converted.get_graph()));
        for text in [value.to_string(), wire_value.to_string()] {
            if toolkit.parse("t", &text, Finish::Normal).is_ok_and(|call| tool.validate(&call.value).is_err())
            {
                return Err(format_failure(format!("{text} was accepted as an invalid value")));
            }
        }
        if tool.parse(&value.to_string(), Finish::Normal).is_ok_and(|call| call.repairs.is_empty()) {
            check_value_round_trip(&toolkit, &converted, &value).map_err(format_failure)?;
            round_trip_count += 1;
        }
    }
    Ok(round_trip_count)
}

fn check_value_round_trip(toolkit: &Toolkit, converted: &Schema, value: &Value) -> Result<(), String> {
    let wire_value = toolkit.encode("t", value).map_err(|rejection| rejection.feedback)?.to_string();
    let arena = Default::default();
    if !toolgate::internals::parse_trusted_json(&wire_value, &arena)
        .is_ok_and(|parsed| converted.is_valid(&parsed.0))
    {
        return Err(format!("{value} is encoded as {wire_value}, which is invalid"));
    }
    match toolkit.parse("t", &wire_value, Finish::Normal) {
        Ok(decoded) if decoded.repairs.is_empty() && decoded.value == *value => Ok(()),

        decoded => Err(format!("{value} is encoded as {wire_value}, which decodes to {decoded:?}")),
    }
}

fn get_wire_schema(definition: &Value) -> &Value {
    let pointers = [
        "/function/parameters",
        "/input_schema",
        "/inputSchema",
        "/functionDeclarations/0/parametersJsonSchema",
    ];
    pointers.iter().find_map(|pointer| definition.pointer(pointer)).expect("the definition has a schema")
}
