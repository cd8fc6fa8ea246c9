//! Enums whose variants have stable string codes.

/// Declares an enum from `Variant = "code"` rows, with `ALL`, `from_code`, `as_str` and `Deserialize`.
/// `bindings/typescript.rs` generates the TypeScript union and list of codes from `ALL` and `as_str`.
macro_rules! string_enum {
    (
        $(#[$enum_attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[$attribute:meta])* $variant:ident = $code:literal,)* }
    ) => {
        $(#[$enum_attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
        $visibility enum $name { $($(#[$attribute])* #[serde(rename = $code)] $variant),* }

        impl $name {
            /// Every variant, in declaration order.
            #[allow(dead_code, reason = "not every enum is iterated or exported to TypeScript")]
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The inverse of [`Self::as_str`].
            #[allow(dead_code, reason = "not every enum is parsed")]
            pub fn from_code(code: &str) -> Option<Self> {
                match code { $($code => Some(Self::$variant),)* _ => None }
            }

            /// The stable code of this variant.
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $code),* }
            }
        }
    };
}

pub(crate) use string_enum;
