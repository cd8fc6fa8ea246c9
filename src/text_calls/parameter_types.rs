//! Types parameter text by the wire schema. In markup, the string "10115" and the number 10115 look the same.

use bumpalo::Bump;

use super::TextCallError;
use super::parser::{Arguments, CallParser, TextCall};
use super::tag_syntax::{Content, Parameter};
use crate::budget;
use crate::diagnostics::{Failure, Issue, IssueCode, Reason, messages};
use crate::json::{Limits, Number, Parser, Path, PathSegment, RepairCode, Value, write_string};
use crate::schema::{Applicator, Graph, Node, NodeId, Schema, Types};

/// The work budget units for visiting one schema node.
const NODE_COST: usize = 8;

/// The error is the message for the value at the writer's current path.
type WriteResult = Result<(), &'static str>;

/// Returns the arguments in `markup`, the source of an [`Arguments::Tags`], as a JSON object. Fails if `wire_schema`
/// allows two readings of a value.
pub fn convert_markup_to_json<'a>(
    markup: &'a str,
    wire_schema: &Schema,
    original_schema: &Schema,
    allows_unknown_keys: bool,
    arena: &'a Bump,
) -> Result<String, Failure<'a>> {
    let calls = CallParser::new(markup, &[], arena).parse_calls().map_err(TextCallError::to_failure)?;
    let [TextCall { arguments: Arguments::Tags { parameters, .. }, .. }] = calls[..] else {
        return Err(TextCallError::Syntax.to_failure());
    };
    budget::reset();
    let mut json = String::with_capacity(markup.len());
    let mut writer = ArgumentWriter {
        schema: wire_schema,
        original_schema,
        allows_unknown_keys,
        path: Vec::new(),
        scratch: Bump::new(),
        out: &mut json,
    };
    let result = writer.write_container(parameters, false);
    if budget::is_exhausted() || writer.out.len() > Limits::ARGUMENTS.max_bytes {
        return Err(TextCallError::Limit.to_failure());
    }
    result.map_err(|message| {
        let path = Path::from_segments(&writer.path, arena);
        Failure::from_issue(Reason::Ambiguous, Issue::with_message(path, IssueCode::TextCall, message))
    })?;
    Ok(json)
}

struct ArgumentWriter<'a, 'w> {
    /// The wire schema.
    schema: &'w Schema,
    original_schema: &'w Schema,
    allows_unknown_keys: bool,
    /// The path of the value that is being written.
    path: Vec<PathSegment<'a>>,
    /// Holds one parsed value at a time, of which only the type is needed.
    scratch: Bump,
    out: &'w mut String,
}

impl<'a> ArgumentWriter<'a, '_> {
    fn write_container(&mut self, children: &[Parameter<'a>], is_array: bool) -> WriteResult {
        self.out.push(if is_array { '[' } else { '{' });
        for (index, child) in children.iter().enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            if !is_array {
                write_string(self.out, child.key);
                self.out.push(':');
            }
            self.path.push(if is_array { PathSegment::Index(index) } else { PathSegment::Key(child.key) });
            self.write_content(child.content)?;
            self.path.pop();
        }
        self.out.push(if is_array { ']' } else { '}' });
        Ok(())
    }

    fn write_content(&mut self, content: Content<'a>) -> WriteResult {
        let (text, json) = match content {
            Content::Children(children) => return self.write_children(children),
            Content::String(text) => (text, None),
            Content::Json(text) => (text, self.parse_literal(text).map(|(json, _)| json)),
            Content::Untyped(text) | Content::Padded(text) => match self.parse_literal(text) {
                Some((json, types)) if !self.is_string(text, types)? => (text, Some(json)),
                _ => (text, None),
            },
        };
        match json {
            Some(json) => self.out.push_str(json),
            None if matches!(content, Content::Padded(_)) => {
                return Err(messages::TEXT_CALL_AMBIGUOUS_NEWLINES);
            }
            None => write_string(self.out, text),
        }
        Ok(())
    }

    fn write_children(&mut self, children: &[Parameter<'a>]) -> WriteResult {
        if children.iter().any(|child| child.key != "item") {
            return self.write_container(children, false);
        }
        // An object cannot have two members named `item`.
        if children.len() > 1 {
            return self.write_container(children, true);
        }
        let [allows_array, allows_object, allows_string] = [Types::ARRAY, Types::OBJECT, Types::STRING]
            .map(|types| self.allows_types(types).unwrap_or(true));
        match (allows_array, allows_object, allows_string && children.is_empty()) {
            (true, false, false) => self.write_container(children, true),
            (false, false, true) => self.write_content(Content::String("")),
            (false, _, false) => self.write_container(children, false),
            _ => Err(messages::TEXT_CALL_AMBIGUOUS_TYPE),
        }
    }

    /// Returns the JSON for `text` and its type, if it can be read as something other than a string.
    fn parse_literal(&mut self, text: &'a str) -> Option<(&'a str, Types)> {
        match text.trim_ascii() {
            // Qwen's template renders scalars with Python's `str`.
            "true" | "True" => Some(("true", Types::BOOLEAN)),
            "false" | "False" => Some(("false", Types::BOOLEAN)),
            "null" | "None" => Some(("null", Types::NULL)),
            json if json.starts_with(['{', '[']) => {
                self.scratch.reset();
                let mut parser = Parser::new(json, &self.scratch, Limits::ARGUMENTS).ok()?;
                let types = Types::from_value(&parser.parse_all().ok()?);
                (!parser.reader.repairs.contains(RepairCode::UnquotedValue)).then_some((json, types))
            }
            json => Some((json, Types::from_value(&Value::Number(Number::parse(json)?)))),
        }
    }

    /// Decides between the string `text` and the literal of `literal_types` that has the same spelling.
    fn is_string(&self, text: &str, literal_types: Types) -> Result<bool, &'static str> {
        let graph = self.schema.get_graph();
        let Some(allows_literal) = self.allows_types(literal_types) else {
            // An unknown key is later reported or removed, so its type does not matter.
            let is_unknown_key =
                !self.allows_unknown_keys && self.test_parent(&|node| node.lists_properties());
            return if is_unknown_key { Ok(true) } else { Err(messages::TEXT_CALL_AMBIGUOUS_TYPE) };
        };
        // A dialect without a null type omits it from the wire schema, but `parse` still accepts the value.
        let allows_literal =
            allows_literal || (literal_types == Types::NULL && self.is_originally_nullable());
        // The literal needs only an allowed type. Otherwise a number above `maximum` would pass as a string.
        let string = Value::String(text);
        let is_valid_string = self.test_value(&|id| self.schema.is_valid_for_node(id, &string)) == Some(true);
        if !is_valid_string {
            return Ok(!allows_literal && self.allows_types(Types::STRING) == Some(true));
        }
        if text != "null" {
            return if allows_literal { Err(messages::TEXT_CALL_AMBIGUOUS_TYPE) } else { Ok(true) };
        }

        // Models write `null` for "no value", in strict mode necessarily. It is a word only if the schema says so.
        let is_enum_member = self.test_value(&|id| {
            graph.any_in_place(id, &mut |node| {
                node.enum_values.is_some_and(|members| members.contains(&string))
            })
        }) == Some(true);
        let is_optional = matches!(self.path.last(), Some(PathSegment::Key(key))
            if !self.test_parent(&|node| node.required.contains(key)));
        match (allows_literal, is_enum_member) {
            (true, false) => Ok(false),
            (false, _) if is_enum_member || !is_optional => Ok(true),
            _ => Err(messages::TEXT_CALL_AMBIGUOUS_TYPE),
        }
    }

    fn is_originally_nullable(&self) -> bool {
        let allows_null = |id| self.original_schema.get_graph()[id].allowed_types.contains(Types::NULL);
        test_subschemas(self.original_schema, Graph::ENTRY, &self.path, &allows_null) == Some(true)
    }

    fn allows_types(&self, types: Types) -> Option<bool> {
        self.test_value(&|id| self.schema.get_graph()[id].allowed_types.contains(types))
    }

    fn test_value(&self, predicate: &dyn Fn(NodeId) -> bool) -> Option<bool> {
        test_subschemas(self.schema, Graph::ENTRY, &self.path, predicate)
    }

    /// Whether `predicate` holds for a node that may apply to the container of the current value.
    fn test_parent(&self, predicate: &dyn Fn(&Node) -> bool) -> bool {
        let graph = self.schema.get_graph();
        let test_node =
            |id| graph.any_in_place(id, &mut |node| budget::try_consume(NODE_COST) && predicate(node));
        test_subschemas(self.schema, Graph::ENTRY, &self.path[..self.path.len() - 1], &test_node)
            == Some(true)
    }
}

/// Evaluates `predicate` on the subschemas of the node `id` that apply at `path`: all of a conjunction, and any branch
/// of a union. Returns `None` if no subschema applies.
fn test_subschemas(
    schema: &Schema,
    id: NodeId,
    path: &[PathSegment],
    predicate: &dyn Fn(NodeId) -> bool,
) -> Option<bool> {
    if !budget::try_consume(NODE_COST) {
        return None;
    }
    let Some((segment, child_path)) = path.split_first() else { return Some(predicate(id)) };
    let node = &schema.get_graph()[id];
    let test_child = |child| test_subschemas(schema, child, child_path, predicate);
    let test_in_place = |other: &NodeId| test_subschemas(schema, *other, path, predicate);

    let mut conjunction = None;
    let mut add_result = |result: Option<bool>| {
        conjunction = result.map(|result| result && conjunction != Some(false)).or(conjunction);
    };
    match *segment {
        PathSegment::Key(key) => {
            schema.visit_member_subschemas(node, key, 0, &mut |child, _| add_result(test_child(child)))
        }
        PathSegment::Index(index) => add_result(node.get_item(index).and_then(test_child)),
    }
    node.get_subschemas(Applicator::AllOf).iter().map(test_in_place).for_each(&mut add_result);
    for union in node.get_unions() {
        add_result(union.targets.iter().filter_map(test_in_place).reduce(|left, right| left || right));
    }
    conjunction
}
