//! The formats that replace or extend those of the `jsonschema` crate.

mod iban;
mod lenient;

use crate::string_enum::string_enum;

string_enum! {
    /// How `format` is asserted.
    #[derive(Default)]
    pub enum FormatMode {
        /// `format` is an annotation.
        Off = "off",
        /// Also accepts the spellings that Pydantic accepts. A `pattern` with `\w` or `\d`, which are
        /// Unicode-aware in Pydantic, applies only to ASCII strings.
        Lenient = "lenient",
        /// As the JSON Schema specification defines each format.
        #[default]
        Strict = "strict",
    }
}

type FormatCheck = (&'static str, fn(&str) -> bool);

pub(super) fn get_custom_formats(mode: FormatMode) -> impl Iterator<Item = FormatCheck> {
    let overrides = if mode == FormatMode::Lenient { lenient::FORMATS } else { &[] };
    overrides.iter().copied().chain([("iban", iban::is_iban as fn(&str) -> bool)])
}
