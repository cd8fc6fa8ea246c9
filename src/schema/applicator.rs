//! The keywords that hold subschemas, and how those subschemas apply.

use crate::string_enum::string_enum;

string_enum! {
    /// A draft 2020-12 keyword that applies subschemas. A reference is loaded as one more member of `allOf`.
    pub enum Applicator {
        Properties = "properties",
        PatternProperties = "patternProperties",
        AdditionalProperties = "additionalProperties",
        UnevaluatedProperties = "unevaluatedProperties",
        PropertyNames = "propertyNames",
        PrefixItems = "prefixItems",
        Items = "items",
        UnevaluatedItems = "unevaluatedItems",
        Contains = "contains",
        AllOf = "allOf",
        AnyOf = "anyOf",
        OneOf = "oneOf",
        Not = "not",
        If = "if",
        Then = "then",
        Else = "else",
        DependentSchemas = "dependentSchemas",
    }
}

/// How the subschemas of an applicator relate to the value that its schema describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApplicatorRole {
    /// They apply to the value's members, keys or items.
    Child,
    /// `allOf`: all of them apply to the value.
    Conjunct,
    /// `anyOf` and `oneOf`: they are the branches of a union.
    Branch,
    /// `not`: the value must be invalid for it.
    Negation,
    /// `if`: it is evaluated against the value, which need not be valid for it.
    Condition,
    /// `then`, `else` and `dependentSchemas`: they apply to some values only.
    Conditional,
}

impl Applicator {
    #[inline]
    pub fn get_role(self) -> ApplicatorRole {
        match self {
            Self::Properties
            | Self::PatternProperties
            | Self::AdditionalProperties
            | Self::UnevaluatedProperties
            | Self::PropertyNames
            | Self::PrefixItems
            | Self::Items
            | Self::UnevaluatedItems
            | Self::Contains => ApplicatorRole::Child,
            Self::AllOf => ApplicatorRole::Conjunct,
            Self::AnyOf | Self::OneOf => ApplicatorRole::Branch,
            Self::Not => ApplicatorRole::Negation,
            Self::If => ApplicatorRole::Condition,
            Self::Then | Self::Else | Self::DependentSchemas => ApplicatorRole::Conditional,
        }
    }

    /// Whether its subschemas apply to the same value, rather than to a child of it.
    pub fn is_in_place(self) -> bool {
        self.get_role() != ApplicatorRole::Child
    }

    pub fn is_map(self) -> bool {
        matches!(self, Self::Properties | Self::PatternProperties | Self::DependentSchemas)
    }

    pub fn is_list(self) -> bool {
        matches!(self, Self::PrefixItems | Self::AllOf | Self::AnyOf | Self::OneOf)
    }
}

/// A keyword of any draft whose value holds subschemas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubschemaKeyword {
    Applicator(Applicator),
    /// `additionalItems` or `dependencies`, with the applicator that replaced it.
    Legacy(Applicator),
    /// `$defs` or `definitions`, whose subschemas apply only through references.
    Definitions,
}

impl SubschemaKeyword {
    /// Returns `None` if `keyword` holds no subschemas.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        match keyword {
            "$defs" | "definitions" => Some(Self::Definitions),
            "additionalItems" => Some(Self::Legacy(Applicator::Items)),
            "dependencies" => Some(Self::Legacy(Applicator::DependentSchemas)),
            _ => Applicator::from_code(keyword).map(Self::Applicator),
        }
    }

    /// Whether its value is an object of subschemas, rather than one subschema or an array of them.
    pub fn is_map(self) -> bool {
        match self {
            Self::Applicator(applicator) | Self::Legacy(applicator) => applicator.is_map(),
            Self::Definitions => true,
        }
    }
}
