//! The changes that conversion reports to the programmer.

use std::collections::HashSet;

use super::codes::declare_codes;
use crate::json::Path;

declare_codes! {
    /// One way in which a wire schema or definition differs from the original.
    pub enum ChangeCode {
        ToolRenamed = "tool-renamed" => "the tool name is not legal for this provider, so it is sent as \"{}\"",
        NotStrict = "not-strict" => "the tool is sent without strict, because the request is over the limit of {}",
        DescriptionAdded = "description-added" => "a description is required, so the tool name is used as one",
        RootWrapped = "root-wrapped" => "the root must be a plain object, so the value is wrapped in {\"value\": ...}",
        DummyProperty = "dummy-property" => "an object must declare a property, so \"{}\" is added and ignored",
        PropertyRenamed = "property-renamed" => "the property name is not legal for this provider, so it is sent as \"{}\"",
        Closed = "closed" => "additionalProperties: false is added",
        TypeAssumed = "type-assumed" => "the schema has no type, so one is inferred from its keywords",
        OptionalAsNullable = "optional-as-nullable" => "every property must be required, so null represents an omitted property",
        NullableAsOptional = "nullable-as-optional" => "null is not supported, so an omitted property represents null",
        NullWrapped = "null-boxed" => "the value is wrapped in {\"value\": ...} to distinguish null from an omitted property",
        ClearListAdded = "clear-list-added" => "null would be mistaken for an omitted property, so \"{}\" lists the properties that are null",
        MapAsPairs = "map-as-pairs" => "a map is encoded as an array of {\"key\", \"value\"} pairs",
        AdditionalPropertiesCollected = "others-gathered" => "additional properties are collected in \"{}\"",
        TupleAsObject = "tuple-as-object" => "a tuple is encoded as an object with one property for each item",
        EnumAsStrings = "enum-as-strings" => "the enum members are encoded as strings",
        JsonText = "json-text" => "the value is encoded as JSON text in a string, because {}",
        ItemsAdded = "items-added" => "an array must have items, so items: {} is added",
        RefInlined = "ref-inlined" => "the reference is replaced by its target",
        RefKept = "ref-kept" => "the schema is written once, under $defs",
        AllOfMerged = "all-of-merged" => "the members of allOf are merged",
        OneOfAsAnyOf = "one-of-as-any-of" => "oneOf is written as anyOf; exactly one branch must still match",
        UnionMerged = "union-merged" => "the branches are merged, and the description distinguishes them",
        Described = "described" => "moved into the description, and still enforced: {}",
        Restated = "restated" => "repeated in the description, because the server may drop it: {}",
        PatternOmitted = "pattern-omitted" => "the pattern is represented by the name of its format, and still enforced",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Change<'a> {
    /// A path in the original schema.
    pub path: Path<'a>,
    pub code: ChangeCode,
    pub detail: &'a str,
}

impl Change<'_> {
    pub fn format_message(&self) -> String {
        self.code.format_message(self.detail)
    }
}

/// The changes recorded so far. Most callers never read them, and then recording is disabled.
pub(super) struct ChangeLog<'a> {
    changes: Vec<Change<'a>>,
    is_enabled: bool,
}

impl<'a> ChangeLog<'a> {
    pub fn new(is_enabled: bool) -> Self {
        Self { changes: Vec::new(), is_enabled }
    }

    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    pub fn record_change(&mut self, path: Path<'a>, code: ChangeCode, detail: &'a str) {
        if self.is_enabled {
            self.changes.push(Change { path, code, detail });
        }
    }

    /// Returns each change once. An inlined schema records its changes at every use.
    pub fn into_distinct_changes(mut self) -> Vec<Change<'a>> {
        let mut seen = HashSet::new();
        self.changes.retain(|change| {
            let mut key = format!("{}{}", change.code.as_str(), change.detail);
            change.path.write(&mut key);
            seen.insert(key)
        });
        self.changes
    }
}
