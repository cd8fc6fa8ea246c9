//! Numeric limits that a provider sets on one schema and on one request.

use crate::json::Value;

pub(super) const UNLIMITED: usize = usize::MAX;

/// Limits on one schema, or the amounts that a schema uses.
#[derive(Clone, Copy, Debug, Default)]
pub struct SchemaBudget {
    /// Nesting depth of objects and arrays.
    pub depth: usize,
    pub properties: usize,
    pub enum_members: usize,
    /// Total length of property names, definition names and enum members.
    pub characters: usize,
    /// Total length of an enum that has more than [`Self::LONG_ENUM_THRESHOLD`] members.
    pub long_enum_characters: usize,
    /// The sum of every `maxItems`.
    pub max_items: usize,
}

impl SchemaBudget {
    pub const LONG_ENUM_THRESHOLD: usize = 250;

    pub(super) const UNLIMITED: Self = Self {
        depth: UNLIMITED,
        properties: UNLIMITED,
        enum_members: UNLIMITED,
        characters: UNLIMITED,
        long_enum_characters: UNLIMITED,
        max_items: UNLIMITED,
    };

    /// How much the `members` of an enum count toward the character limits.
    pub fn count_enum_characters(members: &[Value]) -> usize {
        members.iter().map(|member| member.as_str().map_or_else(|| member.to_json().len(), str::len)).sum()
    }

    /// Each limit that `used` exceeds, with the text that follows its number in a message.
    pub fn find_exceeded_limits(self, used: Self) -> impl Iterator<Item = (usize, &'static str)> {
        let limits = [
            (self.depth, used.depth, " levels of nesting"),
            (self.properties, used.properties, " properties"),
            (self.enum_members, used.enum_members, " enum members"),
            (self.characters, used.characters, " characters of names and enum members"),
            (
                self.long_enum_characters,
                used.long_enum_characters,
                " characters for an enum of over 250 members",
            ),
            (self.max_items, used.max_items, " for the sum of every maxItems"),
        ];
        limits.into_iter().filter(|(limit, used, _)| used > limit).map(|(limit, _, unit)| (limit, unit))
    }
}

/// Limits on all strict tools of a request combined, or the amounts that one tool uses.
#[derive(Clone, Copy, Debug, Default)]
pub struct RequestBudget {
    pub tools: usize,
    pub optional_properties: usize,
    pub unions: usize,
}

/// One of the limits in a [`RequestBudget`].
#[derive(Clone, Copy, Debug)]
pub enum RequestLimit {
    Tools,
    OptionalProperties,
    Unions,
}

impl RequestBudget {
    /// Returns the budget that remains after `cost`, or the first limit that `cost` exceeds.
    pub fn try_subtract(self, cost: Self) -> Result<Self, RequestLimit> {
        let optional_properties = self.optional_properties.checked_sub(cost.optional_properties);
        Ok(Self {
            tools: self.tools.checked_sub(cost.tools).ok_or(RequestLimit::Tools)?,
            optional_properties: optional_properties.ok_or(RequestLimit::OptionalProperties)?,
            unions: self.unions.checked_sub(cost.unions).ok_or(RequestLimit::Unions)?,
        })
    }
}

impl RequestLimit {
    /// Formats this limit of `budget`, for example "20 strict tools".
    pub fn format_limit(self, budget: RequestBudget) -> String {
        match self {
            Self::Tools => format!("{} strict tools", budget.tools),
            Self::OptionalProperties => format!("{} optional properties", budget.optional_properties),
            Self::Unions => format!("{} unions", budget.unions),
        }
    }
}
