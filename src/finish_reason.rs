//! The one classification of finish reasons.

use crate::string_enum::string_enum;

string_enum! {
    /// Why generation stopped, in ascending order of severity. Only the first two permit execution.
    #[derive(Default, PartialOrd, Ord)]
    pub enum Finish {
        /// No reason was given.
        #[default]
        Unknown = "absent",
        /// The model completed its output.
        Normal = "stop",
        /// Generation ended early, or for a reason that is not recognized.
        Incomplete = "incomplete",
        /// The output reached a token limit.
        Truncated = "length",
        /// The provider could not parse or validate the output.
        Malformed = "malformed",
        /// The provider failed.
        Failed = "error",
        /// The provider or the model withheld the output.
        Refused = "refusal",
    }
}

/// The allowlist: every other reason prevents execution.
const NORMAL_REASONS: &[&str] = &[
    "stop",
    "end",
    "end_turn",
    "stop_sequence",
    "completed",
    "complete",
    "eos",
    "eos_token",
    "tool_calls",
    "tool_call",
    "tool_use",
    "function_call",
];

/// The first row with a keyword in the reason applies. New reasons usually reuse existing keywords.
const FAILURE_KEYWORDS: [(Finish, &[&str]); 4] = [
    (Finish::Truncated, &["length", "tokens", "token_limit", "context_window", "truncated"]),
    (Finish::Malformed, &["malformed", "unexpected_tool", "schema_enforcement"]),
    (
        Finish::Refused,
        &["refus", "filter", "safety", "block", "prohibited", "recitation", "spii", "guardrail", "language"],
    ),
    (Finish::Failed, &["error", "fail", "insufficient", "cancel", "abort", "too_many"]),
];

impl Finish {
    /// Classifies any provider's finish reason, ignoring case. An empty `reason` is [`Self::Unknown`].
    pub fn from_reason(reason: &str) -> Self {
        let reason = reason.to_ascii_lowercase().replace('-', "_");
        match reason.as_str() {
            "" => Self::Unknown,
            reason if NORMAL_REASONS.contains(&reason) => Self::Normal,
            reason => FAILURE_KEYWORDS
                .iter()
                .find(|(_, keywords)| keywords.iter().any(|keyword| reason.contains(keyword)))
                .map_or(Self::Incomplete, |(finish, _)| *finish),
        }
    }
}
