//! Serializes accepted arguments as the TypeScript `Result`.

use crate::json::{RepairSet, Value, object};
use crate::normalize::ParseState;

/// Beyond either limit, only the first repair of each code is listed, which bounds the output size.
const MAX_REPAIRS: usize = 1000;
const MAX_PATH_BYTES: usize = 256 << 10;

pub(super) fn write_accepted(state: &ParseState, output: &mut String) {
    object!(state.arena, "ok" => true, "value" => state.value, "repairs" => list_repairs(state))
        .write(output);
}

/// Returns the `repairs` array of the result.
pub(super) fn list_repairs<'a>(state: &ParseState<'a>) -> Value<'a> {
    let (mut path_bytes, mut listed_codes) = (0, RepairSet::default());
    let mut repairs = bumpalo::collections::Vec::new_in(state.arena);
    for repair in state.get_all_repairs() {
        if listed_codes.contains(repair.code) && (repairs.len() >= MAX_REPAIRS || path_bytes > MAX_PATH_BYTES)
        {
            continue;
        }
        listed_codes.insert(repair.code);
        path_bytes += repair.path.estimate_bytes();
        let path = repair.path.to_value(state.arena);
        repairs.push(object!(state.arena, "path" => path, "code" => repair.code.as_str()));
    }
    Value::Array(repairs.into_bump_slice())
}
