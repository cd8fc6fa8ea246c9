//! The argument parser of one tool, and the registry operations on a set of tools.

mod artifacts;
mod conversion;
mod declarations;
mod extract;
mod parser;
mod positions;
mod prose;
mod registry;
mod surrounding_text;
mod unquoted_words;

pub use parser::{ArgumentParser, Input, Options, Stage};
pub use positions::RangeFinder;
pub use registry::{
    ConvertedTools, ToolEntry, ToolNames, convert_output_schema, convert_tools, create_duplicate_name_error,
    resolve_tool_name,
};
