/** The thought signature that Gemini accepts on a call that it did not generate. */
export const PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator";
