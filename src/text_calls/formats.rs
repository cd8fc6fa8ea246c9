//! The markup of each model family, as its chat template renders it. See [`super::cursor`] for the pattern syntax.
//!
//! A pattern that starts with a tag or special token is recognized anywhere in prose. Any other is recognized only at
//! the start of a message.

/// The markup around one call.
pub struct CallFormat {
    /// Captures the tool's name.
    pub start: &'static str,
    pub syntax: Syntax,
    pub end: &'static str,
}

/// How the arguments of a call are written.
pub enum Syntax {
    /// One JSON object.
    Json,
    /// One element for each parameter, whose content is unescaped text.
    Tags(TagSyntax),
    /// Like JSON, with unquoted keys, and unescaped strings between two occurrences of this token.
    TokenQuotes(&'static str),
}

pub struct TagSyntax {
    /// Captures the key, and the type if the format has one.
    pub start: &'static str,
    pub end: &'static str,
    pub layout: ValueLayout,
    /// The start of each tag in `start`. A value that contains one is ambiguous.
    pub reserved: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueLayout {
    Inline,
    /// A newline follows the start tag and precedes the end tag. Neither belongs to the value.
    OwnLines,
    /// Objects and arrays are child elements. Each item of an array is named `item`.
    Nested,
}

/// The markup around a group of calls. It may also contain calls that have no markup of their own: a JSON object
/// with a name and arguments, a Python call, or a list of either.
pub struct Section {
    pub start: &'static str,
    pub end: SectionEnd,
}

pub enum SectionEnd {
    None,
    /// Servers use it as a stop sequence, and remove it.
    Optional(&'static str),
    /// Without it, further calls may have been truncated.
    Required(&'static str),
}

const fn define_call(start: &'static str, syntax: Syntax, end: &'static str) -> CallFormat {
    CallFormat { start, syntax, end }
}

const fn define_tags(
    start: &'static str,
    end: &'static str,
    layout: ValueLayout,
    reserved: &'static [&'static str],
) -> Syntax {
    Syntax::Tags(TagSyntax { start, end, layout, reserved })
}

const fn define_section(start: &'static str, end: SectionEnd) -> Section {
    Section { start, end }
}

pub static CALL_FORMATS: &[CallFormat] = &[
    // Qwen3-Coder, Qwen3.5, Seed-OSS
    define_call(
        "<function=$name>",
        define_tags("<parameter=$key>", "</parameter>", ValueLayout::OwnLines, &["<parameter="]),
        "</function>",
    ),
    // Llama 3.1
    define_call("<function=$name(>)(=)", Syntax::Json, "(</function>)"),
    // GLM
    define_call(
        "<tool_call>(\n)$name",
        define_tags(
            "<arg_key>$key</arg_key> <arg_value>",
            "</arg_value>",
            ValueLayout::Inline,
            &["<arg_key>", "<arg_value>"],
        ),
        "</tool_call>",
    ),
    define_call("<tool_call>(\n)$name", Syntax::Json, "(</tool_call>)"),
    // MiniMax M2, and DSML without its special token
    define_call(
        r#"<invoke name="$name">"#,
        define_tags(
            r#"<parameter name="$key" (string="$type")>"#,
            "</parameter>",
            ValueLayout::Inline,
            &["<parameter name="],
        ),
        "</invoke>",
    ),
    define_call(r#"<invoke name="$name">"#, Syntax::Json, "</invoke>"),
    // MiniMax M3
    define_call(
        r#"]<]minimax[>[<invoke name="$name">"#,
        define_tags("]<]minimax[>[<$key>", "]<]minimax[>[</$key>", ValueLayout::Nested, &["]<]minimax[>[<"]),
        "]<]minimax[>[</invoke>",
    ),
    // DeepSeek V3.2 and V4 (DSML)
    define_call(
        r#"<|DSML| invoke name="$name">"#,
        define_tags(
            r#"<|DSML| parameter name="$key" (string="$type")>"#,
            "</|DSML| parameter>",
            ValueLayout::Inline,
            &["<|DSML| parameter"],
        ),
        "</|DSML| invoke>",
    ),
    define_call(r#"<|DSML| invoke name="$name">"#, Syntax::Json, "</|DSML| invoke>"),
    // DeepSeek V3.1
    define_call("<|tool▁call▁begin|> $name <|tool▁sep|>", Syntax::Json, "<|tool▁call▁end|>"),
    // DeepSeek V3 and R1
    define_call(
        "<|tool▁call▁begin|> function <|tool▁sep|> $name (```json)",
        Syntax::Json,
        "(```) <|tool▁call▁end|>",
    ),
    // Kimi K2
    define_call(
        "<|tool_call_begin|> $name(:$id) <|tool_call_argument_begin|>",
        Syntax::Json,
        "<|tool_call_end|>",
    ),
    // Kimi K3
    define_call(
        r#"<|open|>call tool="$name" (index="$id")<|sep|>"#,
        define_tags(
            r#"<|open|>argument key="$key" type="$type"<|sep|>"#,
            "<|close|>argument<|sep|>",
            ValueLayout::Inline,
            &["<|open|>argument"],
        ),
        "<|close|>call<|sep|>",
    ),
    // Harmony (gpt-oss). The recipient is on either side of the channel, and servers may strip the special tokens.
    define_call(
        "(<|start|>)(assistant)(<|channel|>)(commentary) to=functions.$name (<|channel|>)(commentary) \
         (<|constrain|>) (json) (<|message|>)",
        Syntax::Json,
        "(<|call|>)",
    ),
    define_call(
        "(<|start|>assistant)<|channel|>commentary to=$name (<|constrain|>) (json) <|message|>",
        Syntax::Json,
        "(<|call|>)",
    ),
    // Gemma 4
    define_call("<|tool_call> call:$name", Syntax::TokenQuotes(r#"<|"|>"#), "(<tool_call|>)"),
    // FunctionGemma
    define_call("<start_function_call> call:$name", Syntax::TokenQuotes("<escape>"), "(<end_function_call>)"),
    // Mistral, since tokenizer version 11
    define_call("[TOOL_CALLS] $name([CALL_ID]$id)([ARGS])", Syntax::Json, ""),
];

pub static SECTIONS: &[Section] = &[
    // Hermes, Qwen
    define_section("<tool_call>", SectionEnd::Optional("</tool_call>")),
    // Seed-OSS
    define_section("<seed:tool_call>", SectionEnd::Optional("</seed:tool_call>")),
    // MiniMax
    define_section("<minimax:tool_call>", SectionEnd::Required("</minimax:tool_call>")),
    define_section("]<]minimax[>[<tool_call>", SectionEnd::Required("]<]minimax[>[</tool_call>")),
    // DeepSeek
    define_section(
        "<|DSML| (tool_)(function_)calls>",
        SectionEnd::Required("</|DSML| (tool_)(function_)calls>"),
    ),
    define_section("<|tool▁calls▁begin|>", SectionEnd::Required("<|tool▁calls▁end|>")),
    // Kimi
    define_section("<|tool_calls_section_begin|>", SectionEnd::Required("<|tool_calls_section_end|>")),
    define_section(
        "(<|close|>response<|sep|>)<|open|>tools<|sep|>",
        SectionEnd::Required("<|close|>tools<|sep|>"),
    ),
    // Llama
    define_section("<|python_tag|>", SectionEnd::None),
    define_section("<|python_start|>", SectionEnd::Optional("<|python_end|>")),
    // Mistral
    define_section("[TOOL_CALLS]", SectionEnd::None),
    // Prompts that describe the format themselves
    define_section("<function_calls>", SectionEnd::Required("</function_calls>")),
    define_section("<tool_calls>", SectionEnd::Required("</tool_calls>")),
];

/// Text that occurs only inside calls. Outside a match of the tables above, it is what remains of a damaged call, or of
/// one whose start the server consumed.
pub static CALL_FRAGMENTS: &[&str] = &[
    "<parameter=",
    "<parameter name=",
    "</parameter>",
    "<invoke name=",
    "<arg_key>",
    "<arg_value>",
    "</arg_value>",
    "<(/)|DSML|",
    "]<]minimax[>[",
    "<|tool_call",
    "<|tool▁",
    "<|open|>argument",
    "<|call|>",
];

/// Tokens that end a turn, which some servers leave in the text.
pub static END_OF_TURN_TOKENS: &[&str] = &[
    "<|im_end|>",
    "<|endoftext|>",
    "<|end|>",
    "<|return|>",
    "<|eot(_id)|>",
    "<|eom(_id)|>",
    "<|observation|>",
    "<|end▁of▁sentence|>",
    "<|close|>message<|sep|>",
    "<|end_of_msg|>",
    "<|tool_response>",
    "<start_function_response>",
    "<turn|>",
    "</s>",
    "[e~[",
];
