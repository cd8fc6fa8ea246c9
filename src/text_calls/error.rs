//! The reasons that a call in message text is not run.

use crate::diagnostics::{Failure, IssueCode, Reason, messages};
use crate::string_enum::string_enum;

string_enum! {
    pub enum TextCallError {
        /// The `textCalls` option or the tool's `repair` option is off.
        Disabled = "disabled",
        /// A real call has empty arguments, and markup in the message text may contain them.
        DetachedArguments = "detached-arguments",
        Truncated = "truncated",
        Syntax = "syntax",
        TrailingText = "trailing-text",
        /// A value contains the tag that starts a parameter, so it may end in more than one place.
        AmbiguousBoundary = "ambiguous-boundary",
        Limit = "limit",
    }
}

impl TextCallError {
    pub fn to_failure<'a>(self) -> Failure<'a> {
        let (reason, message) = match self {
            Self::Disabled => (Reason::Refused, messages::TEXT_CALL),
            Self::DetachedArguments => (Reason::Ambiguous, messages::TEXT_CALL_DETACHED_ARGUMENTS),
            Self::Truncated => (Reason::Truncated, messages::TEXT_CALL_TRUNCATED),
            Self::Syntax => (Reason::Syntax, messages::TEXT_CALL_SYNTAX),
            Self::TrailingText => (Reason::Ambiguous, messages::TEXT_CALL_TRAILING_TEXT),
            Self::AmbiguousBoundary => (Reason::Ambiguous, messages::TEXT_CALL_AMBIGUOUS_BOUNDARY),
            Self::Limit => (Reason::Limit, messages::TEXT_CALL_LIMIT),
        };
        Failure::at_root(reason, IssueCode::TextCall, message)
    }
}
