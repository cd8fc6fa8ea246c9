//! The native Rust API. Its results own their data.

mod tool;
mod toolkit;

pub use tool::{Accepted, Issue, Refused, Repair, Tool, parse_json};
pub use toolkit::{Remark, Toolkit, lint};
