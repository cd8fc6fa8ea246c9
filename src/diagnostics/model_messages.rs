//! The fixed messages that TypeScript sends to the model. Stored transcripts are matched against them.

use crate::string_enum::string_enum;

/// Declares `ModelMessageCode` from `Variant = "code" => "text"` rows.
macro_rules! model_messages {
    ($($(#[$attribute:meta])* $variant:ident = $code:literal => $text:literal,)*) => {
        string_enum! {
            pub enum ModelMessageCode { $($(#[$attribute])* $variant = $code,)* }
        }

        impl ModelMessageCode {
            pub const fn get_text(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }
        }
    };
}

model_messages! {
    OutcomeUnknown = "outcome-unknown" =>
        "The tool failed, and it is not known whether it took effect. Do not call it again; tell the user.",
    Failed = "failed" => "The tool failed with an internal error.",
    NotRun = "not-run" => "This call was not run.",
    NoHandler = "no-handler" => "This call was not run: the tool cannot be run here.",
    CallAgain = "call-again" =>
        "This call was not run because another call of the turn was wrong. Make it again.",
    TooManyCalls = "too-many-calls" =>
        "This call was not run: too many calls in one turn. Make it again in the next.",
    /// A prefix for the result of the first call.
    Duplicate = "duplicate" => "This call repeats an earlier one and was not run again. That one gave: ",
    /// A prefix for a schema, for a server that does not accept one as a parameter.
    JsonOnly = "json-only" =>
        "Answer with JSON only: one value that fits this JSON Schema, not the schema itself.\n",
    NoOutput = "no-output" => "(no output)",
    StaleDuplicate = "stale-duplicate" =>
        "This call was not run: an identical call was already made, and another call has run since, so \
        that result may be out of date. Do not call it again; tell the user if it is still needed.",
    NeedsApproval = "needs-approval" => "This call was not run: it needs the user's approval.",
    /// A prefix for the user's reason, if there is one.
    Denied = "denied" => "This call was not run: the user denied it.",
    ResultTruncated = "result-truncated" => "[The rest of this result is omitted: it is too long.]",
    /// A prefix for the name and result of a call that was written as text, and so has no call id.
    ResultOf = "result-of" => "Result of ",
    OtherNamespace = "other-namespace" =>
        "This call was not run: its namespace or toolset is not available here.",
    NoToolsAllowed = "no-tools-allowed" =>
        "This call was not run: no tool may be called in this turn. Answer in text.",
    /// A prefix for the names of the allowed tools.
    ToolNotAllowed = "tool-not-allowed" =>
        "This call was not run: the only tools that may be called in this turn are ",
    CallRequired = "call-required" =>
        "A tool call is required in this turn. Make one instead of answering in text.",
    Malformed = "malformed" =>
        "Your last output could not be parsed, so nothing was run. Write it again in the required format.",
}
