//! The findings that `lint` reports to the programmer.

use bumpalo::Bump;

use crate::convert::declare_codes;
use crate::json::Path;

/// The limit on the estimated size of all findings. Without it, one huge key would be copied into the path
/// of every finding below it.
const MAX_BYTES: usize = 4 << 20;

declare_codes! {
    /// One reason for a provider to reject a definition, or for a warning.
    pub enum FindingCode {
        Envelope = "envelope" => "this provider expects a tool as {}",
        TooManyTools = "too-many-tools" => "the request is over the limit of {} tools",
        ToolName = "tool-name" => "a tool's name must be {}",
        DuplicateName = "duplicate-name" => "an earlier tool has the same name",
        NoDescription = "no-description" => "a description is required",
        StrictOmitted = "strict-omitted" => "without strict: false the server may make the tool strict, and its optional properties required",
        StrictMixed = "strict-mixed" => "if one tool is strict, all must be",
        RequestBudget = "request-budget" => "the strict tools of the request are together over the limit of {}",
        SchemaBudget = "schema-budget" => "the schema is over the limit of {}",
        InvalidSchema = "invalid-schema" => "{}",
        RootType = "root-type" => "the root must have type: \"object\"",
        RootCombinator = "root-combinator" => "the root may not have {}",
        PropertyName = "property-name" => "a property's name must be {}",
        UnsupportedKeyword = "unsupported-keyword" => "{} is not supported",
        UnsupportedPattern = "unsupported-pattern" => "a pattern may not have {}",
        NoType = "no-type" => "the schema must have a type",
        UnsupportedType = "unsupported-type" => "{} is not supported",
        BooleanSchema = "boolean-schema" => "the schema must be an object, not true or false",
        NoItems = "no-items" => "an array must have items",
        NoProperties = "no-properties" => "{}",
        OpenObject = "open-object" => "an object must have additionalProperties: false",
        NotRequired = "not-required" => "every property must be required; to make one optional, make it nullable",
        UndeclaredRequired = "undeclared-required" => "{} is required but is not among the properties",
        EnumMember = "enum-member" => "{} may not be a member of an enum",
        Sibling = "sibling" => "{}",
        RefTarget = "ref-target" => "a reference must point to the root or to one of the root's definitions",
        Recursion = "recursion" => "the schema is recursive, which is {}",
        UnknownKeyword = "unknown-keyword" => "this is not a keyword, so it has no effect; did you mean \"{}\"?",
        UnknownFormat = "unknown-format" => "{}",
        DroppedKeyword = "dropped-keyword" => "the server removes {} before the model reads the schema",
    }
}

impl FindingCode {
    /// Whether the provider accepts the definition, although it does not have the intended effect.
    pub fn is_warning(self) -> bool {
        matches!(
            self,
            Self::StrictOmitted | Self::UnknownKeyword | Self::UnknownFormat | Self::DroppedKeyword
        )
    }
}

/// Something that the provider would reject, or that has no effect.
#[derive(Clone, Copy, Debug)]
pub struct Finding<'a> {
    pub tool: &'a str,
    /// The tool's path in the definitions, if its name is missing or not unique.
    pub location: Option<Path<'a>>,
    /// A path in the tool's schema. It is empty for a finding about the whole tool.
    pub path: Path<'a>,
    pub code: FindingCode,
    pub detail: &'a str,
}

pub(super) struct FindingLog<'a> {
    arena: &'a Bump,
    tool_name: &'a str,
    tool_location: Option<Path<'a>>,
    /// If set, only warnings are recorded.
    pub ignores_errors: bool,
    findings: Vec<Finding<'a>>,
    estimated_bytes: usize,
}

impl<'a> FindingLog<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self {
            arena,
            tool_name: "",
            tool_location: None,
            ignores_errors: false,
            findings: Vec::new(),
            estimated_bytes: 0,
        }
    }

    pub fn get_arena(&self) -> &'a Bump {
        self.arena
    }

    /// Attributes subsequent findings to the tool `name`.
    pub fn start_tool(&mut self, name: &'a str, location: Option<Path<'a>>) {
        (self.tool_name, self.tool_location, self.ignores_errors) = (name, location, false);
    }

    /// The detail of the message is the concatenation of `detail_parts`.
    pub fn add_finding(&mut self, path: Path<'a>, code: FindingCode, detail_parts: &[&str]) {
        if self.estimated_bytes < MAX_BYTES && (code.is_warning() || !self.ignores_errors) {
            let detail = self.arena.alloc_str(&detail_parts.concat());
            self.estimated_bytes += 128 + self.tool_name.len() + path.estimate_bytes() + detail.len();
            self.findings.push(Finding {
                tool: self.tool_name,
                location: self.tool_location,
                path,
                code,
                detail,
            });
        }
    }

    pub fn into_findings(self) -> Vec<Finding<'a>> {
        self.findings
    }
}
