use toolgate::Finish;

#[test]
fn classifies_each_providers_finish_reasons() {
    for (expected, reasons) in [
        (Finish::Normal, "STOP tool-calls end_turn completed eos_token"),
        (
            Finish::Incomplete,
            "interrupted timeout repetition server_timeout compaction pause_turn max_messages other",
        ),
        (Finish::Truncated, "length model_length MAX_TOKENS max_output_tokens model_context_window_exceeded"),
        (
            Finish::Malformed,
            "MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL malformed_tool_use schema_enforcement_failed",
        ),
        (Finish::Failed, "error failed cancelled insufficient_system_resource"),
        (Finish::Refused, "refusal content_filter SAFETY guardrail_intervened"),
    ] {
        for reason in reasons.split(' ') {
            assert_eq!(Finish::from_reason(reason), expected, "{reason}");
        }
    }
    assert_eq!(Finish::from_reason(""), Finish::Unknown);
}

/// The TypeScript layer passes a classification back to the parser as its code.
#[test]
fn each_code_but_absent_is_a_reason_of_its_own_kind() {
    for &finish in &Finish::ALL[1..] {
        assert_eq!(Finish::from_reason(finish.as_str()), finish);
    }
}
