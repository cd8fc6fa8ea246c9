//! Applies the bounds of a Pydantic `Decimal` to its string form.
//!
//! Pydantic emits `anyOf: [a number with bounds, any string]`, and applies the bounds to both.

use super::Completer;
use crate::budget;
use crate::diagnostics::{Issue, IssueCode, describe_node};
use crate::json::{Number, Path, Value};
use crate::schema::{Applicator, FormatMode, Graph, Node, NodeId, Types};

/// Returns the number branch of `node`, if it is a `Decimal` with bounds.
pub fn get_decimal_branch(graph: &Graph, node: &Node) -> Option<NodeId> {
    let [number, string, rest @ ..] = node.get_subschemas(Applicator::AnyOf) else { return None };
    let is_bounded_number = graph[*number].types == Types::NUMBER && !graph[*number].assertions.is_empty();
    // Some versions of Pydantic give the string a pattern for its digits.
    let is_decimal_string = || {
        let Node { types, assertions, annotations, .. } = graph[*string];
        let is_digit_pattern =
            |value: Value| value.as_str().is_some_and(|source| source.starts_with("^(?!^[-+.]*$)"));
        types == Types::STRING
            && annotations.is_empty()
            && assertions.iter().all(|assertion| is_digit_pattern(assertion.1))
    };
    let is_decimal =
        is_bounded_number && is_decimal_string() && rest.iter().all(|id| graph[*id].types == Types::NULL);
    is_decimal.then_some(*number)
}

impl<'a> Completer<'a> {
    /// Reports `text` if the node `id` is a `Decimal` whose bounds it violates.
    pub(super) fn check_decimal(&mut self, id: NodeId, text: &'a str, path: Path<'a>) {
        let graph = self.graph;
        let Some(branch) = get_decimal_branch(graph, &graph[graph.resolve_alias(id)]) else { return };
        let keyword = match to_json_number(text).as_deref().and_then(Number::parse) {
            Some(number) => self.find_violated_bound(branch, number),
            // A Pydantic `float | str` has the same schema. A lenient caller leaves it to its own validator.
            None if self.schema.get_format_mode() == FormatMode::Lenient => None,
            None => (!is_documented_string(graph, id, text)).then_some("type"),
        };
        if let Some(keyword) = keyword {
            let expected =
                self.schema.get_description_cell(branch).get_or_init(|| describe_node(graph, branch).into());
            self.result.issues.push(Issue::from_mismatch(
                path,
                IssueCode::from_keyword(keyword),
                expected,
                text.into(),
            ));
        }
    }

    fn find_violated_bound(&self, branch: NodeId, number: Number) -> Option<&'a str> {
        let float = number.to_f64();
        // The validator compares doubles, so it cannot decide for a literal that is rounded onto a bound.
        let undecidable = self.graph[branch].assertions.iter().find(|(keyword, bound)| {
            (*keyword == "multipleOf" || bound.as_f64() == Some(float)) && !number.round_trips_through_f64()
        });
        undecidable
            .map(|assertion| assertion.0)
            .or_else(|| self.schema.find_failed_assertion(branch, &Value::Number(number)))
    }
}

/// Whether the node `id` has `text` as its default, or quotes it in its description, as in `A size or "auto"`.
fn is_documented_string(graph: &Graph, id: NodeId, text: &str) -> bool {
    let description = graph.get_annotation(id, "description").and_then(|value| value.as_str());
    let is_quoted = |description: &str| {
        budget::try_consume(description.len() + text.len())
            && ['"', '\'', '`'].iter().any(|quote| description.contains(&format!("{quote}{text}{quote}")))
    };
    graph.get_annotation(id, "default") == Some(text.into()) || description.is_some_and(is_quoted)
}

/// Rewrites a decimal in Python's syntax, such as `+1_000.` or `.5`, in JSON's syntax. The result is not a
/// JSON number if `text` is not a decimal.
fn to_json_number(text: &str) -> Option<String> {
    let text = text.trim().replace('_', "");
    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let significant =
        Some(integer.trim_start_matches('0')).filter(|digits| !digits.is_empty()).unwrap_or("0");
    (!integer.is_empty() || !fraction.is_empty())
        .then(|| format!("{sign}{significant}.{fraction}0e{exponent}"))
}
