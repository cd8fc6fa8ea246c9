//! Sets of JSON types.

use std::ops::{BitAnd, BitOr, Sub};

use crate::json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const STRING: Self = Self(1);
    pub const INTEGER: Self = Self(2);
    /// Integers and fractions.
    pub const NUMBER: Self = Self(2 | 4);
    pub const BOOLEAN: Self = Self(8);
    pub const OBJECT: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const NULL: Self = Self(64);
    pub const ALL: Self = Self(127);

    /// Each type's JSON Schema name, followed by its aliases in Python, Java and OpenAPI.
    const NAMES: [(Self, &'static [&'static str]); 7] = [
        (Self::STRING, &["string", "str", "char"]),
        (Self::NUMBER, &["number", "float", "double", "decimal"]),
        (Self::INTEGER, &["integer", "int", "long", "short", "int32", "int64"]),
        (Self::BOOLEAN, &["boolean", "bool"]),
        (Self::OBJECT, &["object", "dict", "map", "hashmap", "hashtable"]),
        (Self::ARRAY, &["array", "list", "tuple", "arraylist"]),
        (Self::NULL, &["null", "none", "nonetype"]),
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        let matches_name = |known: &&str| known.eq_ignore_ascii_case(name);
        let known = Self::NAMES.iter().find(|(_, names)| names.iter().any(matches_name)).map(|entry| entry.0);
        known.or_else(|| ["any", ""].iter().any(matches_name).then_some(Self::ALL))
    }

    #[inline]
    pub fn from_value(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if number.is_integer() => Self::INTEGER,
            Value::Number(_) => Self::NUMBER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub fn from_values(values: &[Value]) -> Self {
        values.iter().fold(Self::NONE, |types, value| types | Self::from_value(value))
    }

    /// Returns the types that `keyword` constrains.
    pub fn constrained_by(keyword: &str) -> Self {
        match keyword {
            "minLength" | "maxLength" | "pattern" | "format" => Self::STRING,
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => Self::NUMBER,
            "required" | "properties" | "propertyNames" | "dependentRequired" | "dependentSchemas" => {
                Self::OBJECT
            }
            "items" | "contains" => Self::ARRAY,
            _ if keyword.ends_with("Items") || keyword.ends_with("Contains") => Self::ARRAY,
            _ if keyword.ends_with("Properties") => Self::OBJECT,
            _ => Self::ALL,
        }
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self & other == other
    }

    /// The `const` equivalent of `|`.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersects(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    #[inline]
    pub fn allows_value(self, value: &Value) -> bool {
        self.contains(Self::from_value(value))
    }

    /// Returns each type in the set with its name. `INTEGER` is omitted if the set contains `NUMBER`.
    pub fn iter(self) -> impl Iterator<Item = (Self, &'static str)> {
        let is_listed = move |json_type| {
            self.contains(json_type) && (json_type != Self::INTEGER || !self.contains(Self::NUMBER))
        };
        Self::NAMES
            .iter()
            .filter(move |entry| is_listed(entry.0))
            .map(|(json_type, names)| (*json_type, names[0]))
    }
}

impl BitOr for Types {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitAnd for Types {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Types {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
