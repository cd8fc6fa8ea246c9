//! Translates values between the original schema and the wire schema that conversion produced.

mod decode;
mod encode;
mod encoding;
mod plan;
mod union;
mod wire_path;

pub use encoding::{
    Branch, ClearList, Encoding, Field, KEY, KeyTarget, NullMapping, ObjectEncoding, RestEncoding, Side,
    VALUE,
};
pub use plan::Plan;
pub use union::select_branch;
