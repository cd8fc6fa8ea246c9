//! Finds tool calls that a model wrote in its message text, in the markup of its chat template.
//!
//! A message is prose followed by calls, and the calls must end it, as they do in every template. Most markup has
//! no escaping, so this rule is also what keeps a call that is quoted in a string value from being accepted.

mod cursor;
mod error;
mod formats;
mod json_syntax;
mod message;
mod parameter_types;
mod parser;
mod python_syntax;
mod scanner;
mod tag_syntax;
mod token_quote_syntax;

pub use error::TextCallError;
pub use json_syntax::is_single_object;
pub use message::find_text_calls;
pub use parameter_types::convert_markup_to_json;
pub use parser::{Arguments, TextCall};
pub use scanner::Scanner;
