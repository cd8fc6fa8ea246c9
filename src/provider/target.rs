//! Providers, and the table row that each uses in each mode.

use super::rules::Rules;
use super::table;
use crate::string_enum::string_enum;

string_enum! {
    /// An API that accepts tool definitions.
    pub enum Provider {
        /// Chat Completions.
        Openai = "openai",
        OpenaiResponses = "openai-responses",
        /// Chat Completions, restricted to the subset that every model behind a proxy accepts.
        OpenaiCompatible = "openai-compatible",
        Anthropic = "anthropic",
        Gemini = "gemini",
        Mistral = "mistral",
        Deepseek = "deepseek",
        Bedrock = "bedrock",
        WorkersAi = "workers-ai",
        Mcp = "mcp",
        /// Chat Completions on an unknown server. Schemas keep their constraints, so the server may reject them.
        Generic = "generic",
        LlamaCpp = "llama-cpp",
        Vllm = "vllm",
        Ollama = "ollama",
    }
}

/// A provider and a mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub provider: Provider,
    pub strict: bool,
}

impl Target {
    /// `strict` defaults to true for OpenAI only, and is ignored for a provider that has no strict mode.
    pub fn new(provider: Provider, strict: Option<bool>) -> Self {
        use Provider::*;
        let is_strict_by_default = matches!(provider, Openai | OpenaiResponses);
        let has_strict_mode = !matches!(provider, Gemini | WorkersAi | Mcp | LlamaCpp | Vllm | Ollama);
        Self { provider, strict: has_strict_mode && strict.unwrap_or(is_strict_by_default) }
    }

    /// Returns the rules for structured output.
    pub fn get_output_rules(self) -> &'static Rules {
        match (self.provider, self.strict) {
            (Provider::Generic, false) => &table::GENERIC_OUTPUT,
            // Ollama passes a response format to llama.cpp's grammar compiler unchanged.
            (Provider::Ollama, _) => &table::LLAMA_CPP,
            _ => self.get_rules(),
        }
    }

    /// Returns the rules for tools.
    pub fn get_rules(self) -> &'static Rules {
        use Provider::*;
        match (self.provider, self.strict) {
            (Openai | Deepseek, false) => &table::OPENAI,
            (Openai, true) => &table::OPENAI_STRICT,
            (OpenaiResponses, false) => &table::RESPONSES,
            (OpenaiResponses | Generic, true) => &table::RESPONSES_STRICT,
            (OpenaiCompatible, false) => &table::OPENAI_COMPATIBLE,
            (OpenaiCompatible, true) => &table::OPENAI_COMPATIBLE_STRICT,
            (Anthropic, false) => &table::ANTHROPIC,
            (Anthropic, true) => &table::ANTHROPIC_STRICT,
            (Gemini, _) => &table::GEMINI,
            (Mistral, false) => &table::MISTRAL,
            (Mistral, true) => &table::MISTRAL_STRICT,
            (Deepseek, true) => &table::DEEPSEEK_STRICT,
            (Bedrock, false) => &table::BEDROCK,
            (Bedrock, true) => &table::BEDROCK_STRICT,
            (WorkersAi, _) => &table::WORKERS_AI,
            (Mcp, _) => &table::MCP,
            (Generic, false) => &table::GENERIC,
            (LlamaCpp, _) => &table::LLAMA_CPP,
            (Vllm, _) => &table::VLLM,
            (Ollama, _) => &table::OLLAMA,
        }
    }
}
