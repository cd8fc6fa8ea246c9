//! Valid escapes that were meant as a backslash and a letter: `"$\frac{1}{2}$"` or `"D:\backup"`.

use memchr::{memchr2_iter, memchr3_iter};

use crate::text::{split_leading, split_trailing};

const BACKSPACE: u8 = 0x08;
const FORM_FEED: u8 = 0x0c;

/// Tabs and line breaks are examined only in strings up to this length, because source code has thousands.
const MAX_FORMULA_BYTES: usize = 512;

/// How many bytes before a form feed are searched for evidence of a path.
const MAX_LOOKBEHIND_BYTES: usize = 64;

/// LaTeX commands that start with an escape letter, and whose remainder is not a word.
const DISTINCTIVE_COMMANDS: [&str; 16] = [
    "frac",
    "forall",
    "footnote",
    "times",
    "theta",
    "tilde",
    "triangle",
    "tfrac",
    "textbf",
    "textit",
    "texttt",
    "textrm",
    "nabla",
    "notin",
    "right",
    "rightarrow",
];

/// LaTeX commands that are recognized only between dollar signs.
const SHORT_COMMANDS: [&str; 11] =
    ["tan", "tanh", "tau", "to", "top", "ne", "neg", "neq", "nu", "rho", "rangle"];

/// Returns the letter of the first escape in `text` that was meant as a literal backslash.
pub(super) fn find_misread_escape(text: &str) -> Option<char> {
    let bytes = text.as_bytes();
    let mut rare_offsets = memchr2_iter(BACKSPACE, FORM_FEED, bytes);
    let offset = rare_offsets.find(|offset| is_misread(text, *offset)).or_else(|| {
        let mut offsets =
            (bytes.len() <= MAX_FORMULA_BYTES).then(|| memchr3_iter(b'\t', b'\n', b'\r', bytes))?;
        offsets.find(|offset| starts_drive_path(text, *offset) || is_misread(text, *offset))
    })?;
    get_escape_letter(bytes[offset])
}

fn get_escape_letter(control: u8) -> Option<char> {
    match control {
        BACKSPACE => Some('b'),
        FORM_FEED => Some('f'),
        b'\n' => Some('n'),
        b'\r' => Some('r'),
        b'\t' => Some('t'),
        _ => None,
    }
}

/// Whether the control character at `offset` is the start of a LaTeX command, a regular expression's word
/// boundary or a path segment.
fn is_misread(text: &str, offset: usize) -> bool {
    let (before, control) = (&text[..offset], text.as_bytes()[offset]);
    let (letters, after) = split_leading(&text[offset + 1..], |c| c.is_ascii_alphabetic());
    let is_listed = |commands: &[&str]| {
        commands
            .iter()
            .any(|command| command.strip_prefix(get_escape_letter(control).as_slice()) == Some(letters))
    };
    match control {
        BACKSPACE => {
            // Terminals erase with a run of backspaces, and overstrike a letter with itself or an underscore.
            let is_overstrike = before.ends_with(|c| c == '_' || letters.starts_with(c));
            let is_word_boundary =
                before.is_empty() && (!letters.is_empty() || after.starts_with(['(', '[', '\\']));
            let starts_word = letters.len() > 1 || (letters.len() == 1 && ends_with_path(before));
            is_word_boundary || (starts_word && !is_overstrike && !before.ends_with(char::from(BACKSPACE)))
        }
        FORM_FEED => {
            let has_extension =
                after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_lowercase));
            let is_path = ends_with_path(before) || has_extension || after.starts_with('\\');
            letters.starts_with(char::is_lowercase)
                && (is_path || after.starts_with('{') || is_listed(&DISTINCTIVE_COMMANDS))
        }
        // At the start of a line, a control character is indentation or part of a line break.
        _ if letters.is_empty() || before.ends_with(['\n', '\r', '\t']) => false,
        _ => {
            // A dollar sign before a digit or a letter starts a price or a variable.
            let closes_formula =
                |(_, rest): (&str, &str)| !rest.starts_with(|c: char| c.is_ascii_alphanumeric());
            let is_in_formula =
                || before.matches('$').count() % 2 == 1 && after.split_once('$').is_some_and(closes_formula);
            is_listed(&DISTINCTIVE_COMMANDS)
                || (is_listed(&["text"]) && after.starts_with('{'))
                || (is_listed(&SHORT_COMMANDS) && is_in_formula())
        }
    }
}

/// Whether `text` ends with the start of a Windows path: `C:`, `..`, `%HOME%`, or a line with a backslash.
fn ends_with_path(text: &str) -> bool {
    let recent = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_LOOKBEHIND_BYTES))..];
    let line = split_trailing(recent, |c| c != '\n').1;
    let word = split_trailing(line, |c| !matches!(c, ' ' | '"' | '\'' | '=')).1;
    let is_prefix =
        matches!(word.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..] | [b'%', _, .., b'%'] | b"." | b"..");
    is_prefix || line.contains('\\')
}

/// Whether the control character at `offset` follows the drive of a path such as `C:\temp\new`. `A:\nyes` and
/// `Q:\twhy` are labelled answers.
fn starts_drive_path(text: &str, offset: usize) -> bool {
    let ([] | [.., b' '], [drive @ (b'A'..=b'Z' | b'a'..=b'z'), b':']) =
        text.as_bytes()[..offset].split_at(offset.saturating_sub(2))
    else {
        return false;
    };
    let (path, rest) = split_leading(&text[offset..], |c| c != ' ');
    let mut segments = path.split(|c: char| c.is_ascii_control()).skip(1);
    let has_extension = path.rsplit_once('.').is_some_and(|(_, extension)| {
        (1..=4).contains(&extension.len()) && extension.starts_with(|c: char| c.is_ascii_lowercase())
    });
    let has_different_escapes =
        path.bytes().any(|byte| byte.is_ascii_control() && byte != path.as_bytes()[0]);
    let has_evidence = if offset == 2 && rest.is_empty() {
        matches!(drive, b'C' | b'D') || has_extension || has_different_escapes || path.contains('\\')
    } else {
        has_extension && has_different_escapes
    };
    has_evidence
        && segments
            .all(|segment| segment.starts_with(|c: char| c.is_ascii_lowercase()) && !segment.contains(':'))
}
