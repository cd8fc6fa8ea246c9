//! Python calls: `pay(amount=5)`, `pay({"amount": 5})`, or a list of them.

use super::TextCallError;
use super::cursor::Cursor;
use super::parser::{Arguments, CallParser, ParseResult};
use crate::json::{RepairCode, RepairSet, write_string};

/// The differences between Python literals and JSON. Other repairs would misread Python: there, an unquoted word is
/// a variable, and adjacent strings are concatenated.
const PYTHON_REPAIRS: [RepairCode; 8] = [
    RepairCode::Quotes,
    RepairCode::Literal,
    RepairCode::Tuple,
    RepairCode::NumericKey,
    RepairCode::DigitSeparator,
    RepairCode::TrailingComma,
    RepairCode::InvalidEscape,
    RepairCode::ControlCharacter,
];

impl<'a> CallParser<'a, '_> {
    pub(super) fn parse_python_calls(&mut self) -> ParseResult {
        if self.cursor.consume_literal("[") {
            self.parse_python_list("]", &mut Self::parse_python_call)
        } else {
            self.parse_python_call()
        }
    }

    fn parse_python_call(&mut self) -> ParseResult {
        self.last_name = self.cursor.consume("$name").ok_or_else(|| self.get_syntax_error())?.name;
        self.expect_literal("(")?;
        self.cursor.skip_whitespace();
        let json = if self.cursor.is_before("{") {
            let source = self.parse_json_value()?.source;
            self.expect_literal(")")?;
            source
        } else {
            let mut json = String::from("{");
            self.parse_python_list(")", &mut |parser| parser.parse_keyword_argument(&mut json))?;
            json.push('}');
            self.arena.alloc_str(&json)
        };
        self.add_call(Arguments::Json(json), RepairSet::default())
    }

    /// Appends the argument to the unclosed object `json`.
    fn parse_keyword_argument(&mut self, json: &mut String) -> ParseResult {
        let key = self.cursor.consume("$name = ").ok_or_else(|| self.get_syntax_error())?.name;
        let value = self.parse_json_value()?;
        if !value.repairs.iter().all(|code| PYTHON_REPAIRS.contains(&code)) {
            return Err(TextCallError::Syntax);
        }
        if json != "{" {
            json.push(',');
        }
        write_string(json, key);
        json.extend([":", value.source]);
        Ok(())
    }

    /// Parses comma-separated items, and then `end`.
    fn parse_python_list(
        &mut self,
        end: &str,
        parse_item: &mut dyn FnMut(&mut Self) -> ParseResult,
    ) -> ParseResult {
        loop {
            self.cursor.skip_whitespace();
            if self.cursor.consume_literal(end) {
                return Ok(());
            }
            parse_item(self)?;
            if self.cursor.consume(" ,").is_none() {
                return self.expect_literal(end);
            }
        }
    }

    fn expect_literal(&mut self, literal: &str) -> ParseResult {
        self.cursor.skip_whitespace();
        if self.cursor.consume_literal(literal) { Ok(()) } else { Err(self.get_syntax_error()) }
    }
}

/// Whether the text at the cursor starts a call, or a list of calls, to one of `tool_names`.
pub(super) fn is_before_python_call(cursor: &mut Cursor, tool_names: &[&str]) -> bool {
    cursor.look_ahead(|cursor| {
        cursor.consume("([ )(functions.)");
        // Comparing with each name, instead of capturing one, lets a stream forward any other word at once.
        tool_names.iter().any(|name| {
            cursor.look_ahead(|cursor| cursor.consume_literal(name) && cursor.consume_literal("("))
        })
    })
}
