use std::fmt;

use crate::json::{Path, PathSegment};

/// A schema, or a set of tools, that cannot be used. It is a programmer error, not a model error.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct SchemaError {
    /// The path to the cause, as a JSON array of keys and indexes.
    pub path: String,
    pub message: String,
}

impl SchemaError {
    pub(crate) fn at_path(path: Path, cause: &str) -> Self {
        let mut pointer = String::from("#");
        for segment in path.to_segments() {
            pointer += &match segment {
                PathSegment::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
                PathSegment::Index(index) => format!("/{index}"),
            };
        }
        let mut error = Self { path: String::new(), message: format!("{pointer}: {cause}") };
        path.write(&mut error.path);
        error
    }

    /// Creates an error that has no location in a schema.
    pub(crate) fn without_path(message: String) -> Self {
        Self { path: "[]".into(), message }
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for SchemaError {}
