//! The stable codes of issues.

use crate::string_enum::string_enum;

string_enum! {
    /// Identifies the kind of an issue.
    pub enum IssueCode {
        // The text is incomplete.
        CutOff = "cut-off",
        TokenLimit = "token-limit",
        Incomplete = "incomplete",
        Empty = "empty",

        // The text is not JSON.
        NoJson = "no-json",
        Syntax = "syntax",
        Elision = "elision",
        Outside = "outside",
        Placeholder = "placeholder",
        TemplateMarkup = "template-markup",
        SpecialToken = "special-token",
        LoneSurrogate = "lone-surrogate",
        Inexact = "inexact",

        // The text has more than one interpretation.
        TwoValues = "two-values",
        DuplicateKey = "duplicate-key",
        InnerQuotes = "inner-quotes",
        MixedEscapes = "mixed-escapes",
        AdjacentItems = "adjacent-items",
        OtherTool = "other-tool",
        Mentioned = "mentioned",
        Correction = "correction",
        ControlEscape = "control-escape",
        AmbiguousNull = "ambiguous-null",

        // The value is invalid, and no single schema keyword is the cause.
        UnknownKey = "unknown-key",
        Discarded = "discarded",
        UnsafeNumber = "unsafe-number",
        NotAllowed = "not-allowed",
        Shape = "shape",
        Schema = "schema",

        // A limit is exceeded.
        TooLong = "too-long",
        TooDeep = "too-deep",
        TooManyValues = "too-many-values",
        TooMuchWork = "too-much-work",

        // The call cannot be run, whatever its arguments.
        UnknownTool = "unknown-tool",
        Withheld = "withheld",

        // Raised only by JavaScript.
        NotJson = "not-json",
        Refine = "refine",
        Check = "check",
        Threw = "threw",
        OtherNamespace = "other-namespace",
        ToolNotAllowed = "tool-not-allowed",
        Internal = "internal",
        UnusableSchema = "unusable-schema",
        TextCall = "text-call",

        // The JSON Schema keyword that failed.
        Type = "type",
        Enum = "enum",
        Const = "const",
        Minimum = "minimum",
        Maximum = "maximum",
        ExclusiveMinimum = "exclusiveMinimum",
        ExclusiveMaximum = "exclusiveMaximum",
        MultipleOf = "multipleOf",
        MinLength = "minLength",
        MaxLength = "maxLength",
        Pattern = "pattern",
        Format = "format",
        MinItems = "minItems",
        MaxItems = "maxItems",
        UniqueItems = "uniqueItems",
        MinContains = "minContains",
        MaxContains = "maxContains",
        Required = "required",
        DependentRequired = "dependentRequired",
        MinProperties = "minProperties",
        MaxProperties = "maxProperties",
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

impl IssueCode {
    /// Returns the code for a failed assertion or applicator `keyword` of the schema graph.
    pub fn from_keyword(keyword: &str) -> Self {
        let code = Self::from_code(keyword);
        debug_assert!(code.is_some(), "the keyword `{keyword}` has no issue code");
        code.unwrap_or(Self::Schema)
    }
}
