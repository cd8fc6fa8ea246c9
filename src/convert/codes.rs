//! Stable codes, each with a message for the programmer.

/// Declares an enum. Each row has a variant, its code, and a message template with `{}` for the detail.
macro_rules! declare_codes {
    ($(#[$attribute:meta])* pub enum $name:ident { $($variant:ident = $code:literal => $template:literal,)* }) => {
        $crate::string_enum::string_enum! {
            $(#[$attribute])*
            pub enum $name { $($variant = $code,)* }
        }

        impl $name {
            pub fn format_message(self, detail: &str) -> String {
                let template = match self { $(Self::$variant => $template),* };
                if detail.is_empty() { template.to_owned() } else { template.replacen("{}", detail, 1) }
            }
        }
    };
}

pub(crate) use declare_codes;
