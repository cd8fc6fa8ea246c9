//! Text utilities: escaping, truncation, nearest-name suggestions and the spelling of words.

mod escape;
mod suggest;
mod truncate;
mod words;

pub use escape::{QUOTE_LIMIT, push_escaped, push_quoted, quote};
pub use suggest::{find_nearest_name, rank_by_distance};
pub use truncate::{count_utf16_units, truncate_text, truncate_text_from};
pub use words::{
    find_last_character, is_compound_identifier, is_same_identifier, is_word_character, split_leading,
    split_trailing,
};
