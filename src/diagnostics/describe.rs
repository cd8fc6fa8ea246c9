//! Describes in one phrase what a schema expects: "an integer from 1 to 100".

use crate::json::{MAX_SAFE_INTEGER, Value};
use crate::schema::{Applicator, Graph, Node, NodeId, Types};
use crate::text::{push_escaped, push_quoted, truncate_text};

/// The length limits for the members of an enum and for a pattern.
const ENUM_LIMIT: usize = 140;
const PATTERN_LIMIT: usize = 80;

const MAX_ALTERNATIVES: usize = 5;

/// Descriptions of the formats whose names are not self-explanatory.
const FORMAT_DESCRIPTIONS: [(&str, &str); 8] = [
    ("date", "a date like \"2030-01-31\""),
    ("date-time", "a date and time like \"2030-01-31T09:30:00Z\""),
    ("time", "a time like \"09:30:00Z\""),
    ("duration", "a duration like \"P1DT2H\""),
    ("email", "an email address"),
    ("uri", "an absolute URI"),
    ("uuid", "a UUID"),
    ("iban", "an IBAN with a correct checksum, in capitals without spaces"),
];

pub fn describe_node(graph: &Graph, id: NodeId) -> String {
    let (mut phrases, mut enum_values) = (Vec::new(), Vec::new());
    collect_alternatives(graph, id, &mut Vec::new(), graph[id].allowed_types, &mut phrases, &mut enum_values);
    if !enum_values.is_empty() {
        phrases.insert(0, describe_enum(&enum_values));
    }
    match phrases.len() {
        0 => "nothing".into(),
        count if count > MAX_ALTERNATIVES => phrases[..MAX_ALTERNATIVES].join(" or ") + " or another form",
        _ => phrases.join(" or "),
    }
}

/// Collects the node's enum values if it has any, and otherwise a phrase for each type that it allows.
fn collect_alternatives<'g, 'a>(
    graph: &'g Graph<'a>,
    id: NodeId,
    context: &mut Vec<&'g Node<'a>>,
    allowed_types: Types,
    phrases: &mut Vec<String>,
    enum_values: &mut Vec<Value<'a>>,
) {
    let (start, allowed_types) = (context.len(), allowed_types & graph[id].allowed_types);
    graph.visit_conjuncts(id, &mut |conjunct| context.push(&graph[conjunct]));
    if let Some(listed) = context.iter().find_map(|node| node.enum_values) {
        enum_values.extend(listed.iter().filter(|member| allowed_types.allows_value(member)));
    } else if let Some(union) = context[start..].iter().find_map(|node| node.get_unions().next()) {
        for &branch in union.targets {
            collect_alternatives(graph, branch, context, allowed_types, phrases, enum_values);
        }
    } else if allowed_types == Types::ALL && context.iter().all(|node| node.assertions.is_empty()) {
        phrases.push("any value".into());
    } else {
        let constrained_types = context
            .iter()
            .flat_map(|node| node.assertions)
            .map(|(keyword, _)| Types::constrained_by(keyword));
        let types = if allowed_types == Types::ALL {
            constrained_types.fold(Types::NONE, |union, types| union | types)
        } else {
            allowed_types
        };
        for (json_type, _) in types.iter().filter(|_| phrases.len() <= MAX_ALTERNATIVES).collect::<Vec<_>>() {
            let phrase = describe_type(json_type, &|keyword| {
                context.iter().find_map(|node| node.get_assertion(keyword))
            });
            let items = context
                .iter()
                .find_map(|node| node.get_subschema(Applicator::Items))
                .filter(|_| phrase == "an array");
            let phrase =
                items.and_then(|items| describe_array_of(graph[items].allowed_types)).unwrap_or(phrase);
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
    }
    context.truncate(start);
}

fn describe_array_of(item_types: Types) -> Option<String> {
    let mut types = item_types.iter();
    let only = types.next().filter(|_| types.next().is_none())?;
    Some(format!("an array of {}s", only.1))
}

/// Returns `one of "a", "b"`, in about `ENUM_LIMIT` characters at most.
pub(super) fn describe_enum(enum_values: &[Value]) -> String {
    let mut out = String::from(if enum_values.len() > 1 { "one of " } else { "" });
    for (index, member) in enum_values.iter().enumerate() {
        if out.len() > ENUM_LIMIT {
            return format!("{out} and {} more", enum_values.len() - index);
        }
        out.push_str(if index > 0 { ", " } else { "" });
        match member {
            Value::String(text) => push_quoted(&mut out, text, ENUM_LIMIT / 2),
            _ => push_escaped(&mut out, &truncate_text(&member.to_json(), ENUM_LIMIT / 2), false),
        }
    }
    out
}

fn describe_type<'a>(json_type: Types, get_assertion: &dyn Fn(&str) -> Option<Value<'a>>) -> String {
    let describe_count = |min, max, singular, plural| {
        let get_count =
            |keyword| get_assertion(keyword).filter(|count| keyword == max || count.as_f64() != Some(0.0));
        let get_unit = |count: Value| if count.as_f64() == Some(1.0) { singular } else { plural };
        match (get_count(min), get_count(max)) {
            (Some(min), Some(max)) if min == max => format!(" of exactly {max} {}", get_unit(max)),
            (Some(min), Some(max)) => format!(" of {min} to {max} {plural}"),
            (Some(min), None) => format!(" of at least {min} {}", get_unit(min)),
            (None, Some(max)) => format!(" of at most {max} {}", get_unit(max)),
            (None, None) => String::new(),
        }
    };
    match json_type {
        Types::STRING => describe_string(
            get_assertion,
            &describe_count("minLength", "maxLength", "character", "characters"),
        ),
        Types::INTEGER => describe_number("an integer", get_assertion),
        Types::NUMBER => describe_number("a number", get_assertion),
        Types::ARRAY => {
            let distinct = if get_assertion("uniqueItems").is_some() { " without duplicates" } else { "" };
            format!("an array{}{distinct}", describe_count("minItems", "maxItems", "item", "items"))
        }
        Types::OBJECT => {
            format!("an object{}", describe_count("minProperties", "maxProperties", "property", "properties"))
        }
        Types::BOOLEAN => "a boolean".into(),
        _ => "null".into(),
    }
}

fn describe_string<'a>(get_assertion: &dyn Fn(&str) -> Option<Value<'a>>, length: &str) -> String {
    let format = get_assertion("format").and_then(|format| format.as_str());
    let description = FORMAT_DESCRIPTIONS.iter().find(|entry| Some(entry.0) == format);
    let mut out = description.map_or("a string", |entry| entry.1).to_owned() + length;
    if let Some(format) = format.filter(|_| description.is_none()) {
        out.push_str(" in the format ");
        push_escaped(&mut out, &truncate_text(format, 32), false);
    }
    // Some generators add a long pattern that only restates the format.
    let pattern = get_assertion("pattern").and_then(|pattern| pattern.as_str());
    if let Some(pattern) = pattern.filter(|pattern| description.is_none() || pattern.len() <= PATTERN_LIMIT) {
        out.push_str(" matching ");
        push_escaped(&mut out, &truncate_text(pattern, PATTERN_LIMIT), false);
    }
    out
}

fn describe_number<'a>(noun: &str, get_assertion: &dyn Fn(&str) -> Option<Value<'a>>) -> String {
    // zod bounds every integer by the safe integer range, which is not worth stating.
    let get_bound = |keyword| {
        get_assertion(keyword).filter(|bound| bound.as_f64().map(f64::abs) != Some(MAX_SAFE_INTEGER))
    };
    let find_bound = |exclusive, exclusive_phrase, inclusive, inclusive_phrase| {
        get_bound(exclusive)
            .map(|bound| (exclusive_phrase, bound))
            .or(get_bound(inclusive).map(|bound| (inclusive_phrase, bound)))
    };
    let low = find_bound("exclusiveMinimum", "above", "minimum", "of at least");
    let high = find_bound("exclusiveMaximum", "below", "maximum", "of at most");
    let range = match (low, high) {
        (Some(("of at least", low)), Some(("of at most", high))) => format!(" from {low} to {high}"),
        (Some((from, low)), Some((to, high))) => {
            format!(" {from} {low} and {} {high}", to.trim_start_matches("of "))
        }
        (Some((phrase, bound)), None) | (None, Some((phrase, bound))) => format!(" {phrase} {bound}"),
        (None, None) => String::new(),
    };
    let steps = get_assertion("multipleOf").map(|step| format!(" in steps of {step}")).unwrap_or_default();
    format!("{noun}{range}{steps}")
}
