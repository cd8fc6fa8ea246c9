//! JSON values, a resumable lenient reader, a writer, and locating JSON in a model's text.

mod brackets;
mod builder;
mod envelope;
mod error;
mod locate;
mod markup;
mod number;
mod path;
mod quotes;
mod reader;
mod repair;
mod strings;
mod unquoted;
mod value;
mod writer;

pub use brackets::{BracketState, BracketStatus};
pub use builder::{Parser, parse_strict_json, parse_trusted_json};
pub use envelope::{EnvelopeMember, is_tool_call_type, strip_tool_namespace};
pub use error::{ParseError, ParseErrorKind};
pub use locate::{ExpectedRoot, LocatedJson, locate_json};
pub use markup::{REASONING_TAGS, ReasoningTag};
pub use number::{DecodedNumber, Number};
pub use path::{Path, PathSegment};
pub use reader::{Container, Limits, Reader, Sink};
pub use repair::{RepairCode, RepairSet};
pub use unquoted::is_space;
pub(crate) use value::object;
pub use value::{Member, Value};
pub use writer::{write_string, write_usize};
