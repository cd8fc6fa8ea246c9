//! Generates the TypeScript declarations of the crate's enums and limits, at compile time.
//!
//! wasm-bindgen moves them from the wasm to its `.d.ts`, and scripts/build/embed.js writes them to the
//! `#constants` module. The type of each constant is a literal, which that script also uses as its value.
//! Option structs are declared by `#[derive(Tsify)]` instead.

#![allow(dead_code, reason = "the lint does not see the use in the custom section")]

use wasm_bindgen::prelude::*;

use super::CallStatus;
use super::parse::InputEncoding;
use super::stream::{FEED_STATUS_BITS, FeedStatus};
use super::tape::{KEY_SLOT_COUNT, TAPE_TAG_BITS, TapeTag};
use crate::convert::ChangeCode;
use crate::diagnostics::{IssueCode, ModelMessageCode, Reason};
use crate::finish_reason::Finish;
use crate::json::{BracketStatus, Limits, RepairCode};
use crate::lint::FindingCode;
use crate::normalize::{BranchPolicy, UnknownKeys};
use crate::provider::Provider;
use crate::schema::FormatMode;
use crate::text_calls::TextCallError;
use crate::tool::Stage;

/// Declares `$list`, a tuple of the codes of a `string_enum!`, and their union under the enum's name.
macro_rules! declare_codes {
    ($source:ident, $name:ident, $list:literal) => {
        $source.push(concat!("export const ", $list, ": readonly ["));
        let mut index = 0;
        while index < $name::ALL.len() {
            $source.push("\"").push($name::ALL[index].as_str()).push("\", ");
            index += 1;
        }
        $source.push(concat!("];\nexport type ", stringify!($name), " = (typeof ", $list, ")[number];\n"));
    };
}

/// Declares a `string_enum!` that is passed as a number: an object that maps each code to its discriminant.
macro_rules! declare_discriminants {
    ($source:ident, $name:ident) => {
        let name = stringify!($name);
        $source.push("export const ").push(name).push(": { ");
        let mut index = 0;
        while index < $name::ALL.len() {
            $source.push($name::ALL[index].as_str()).push(": ").push_number(index).push(", ");
            index += 1;
        }
        $source.push("};\nexport type ").push(name).push(" = (typeof ").push(name);
        $source.push(")[keyof typeof ").push(name).push("];\n");
    };
}

const SOURCE: &ConstString = &{
    let mut source = ConstString::EMPTY;
    source.push("// begin constants\n");
    declare_codes!(source, Provider, "PROVIDERS");
    declare_codes!(source, UnknownKeys, "UNKNOWN_KEYS_POLICIES");
    declare_codes!(source, FormatMode, "FORMAT_MODES");
    declare_codes!(source, BranchPolicy, "BRANCH_POLICIES");
    declare_codes!(source, Reason, "REASONS");
    declare_codes!(source, IssueCode, "ISSUE_CODES");
    declare_codes!(source, RepairCode, "REPAIR_CODES");
    declare_codes!(source, ChangeCode, "CHANGE_CODES");
    declare_codes!(source, FindingCode, "FINDING_CODES");
    declare_codes!(source, Finish, "FINISH_KINDS");
    declare_codes!(source, ModelMessageCode, "MODEL_MESSAGE_CODES");
    declare_discriminants!(source, BracketStatus);
    declare_codes!(source, TextCallError, "TEXT_CALL_ERRORS");
    declare_discriminants!(source, Stage);
    declare_discriminants!(source, CallStatus);
    declare_discriminants!(source, InputEncoding);
    declare_discriminants!(source, TapeTag);
    declare_number(&mut source, "TAPE_TAG_BITS", TAPE_TAG_BITS as usize);
    declare_number(&mut source, "KEY_SLOT_COUNT", KEY_SLOT_COUNT);
    declare_discriminants!(source, FeedStatus);
    declare_number(&mut source, "FEED_STATUS_BITS", FEED_STATUS_BITS as usize);
    declare_number(&mut source, "UNKNOWN_FINISH_CODE", Finish::Unknown as usize);
    declare_number(&mut source, "MAX_INPUT_BYTES", Limits::ARGUMENTS.max_bytes);
    declare_number(&mut source, "MAX_DOCUMENT_BYTES", Limits::DOCUMENT.max_bytes);
    source.push("// end constants\n");
    source
};

#[wasm_bindgen(typescript_custom_section)]
const DECLARATIONS: &str = SOURCE.as_str();

const fn declare_number(source: &mut ConstString, name: &str, value: usize) {
    source.push("export const ").push(name).push(": ").push_number(value).push(";\n");
}

/// A string builder for const evaluation. Exceeding its capacity is a compile error.
struct ConstString {
    bytes: [u8; Self::CAPACITY],
    length: usize,
}

impl ConstString {
    const CAPACITY: usize = 32 << 10;
    const EMPTY: Self = Self { bytes: [0; Self::CAPACITY], length: 0 };

    const fn push(&mut self, text: &str) -> &mut Self {
        let unused = self.bytes.split_at_mut(self.length).1;
        unused.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.length += text.len();
        self
    }

    const fn push_number(&mut self, value: usize) -> &mut Self {
        if value >= 10 {
            self.push_number(value / 10);
        }
        self.push(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][value % 10])
    }

    const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}
