//! The open streams. Callers never close a stream, so the oldest are evicted as memory fills, and JavaScript
//! replays the text of an evicted stream that it still uses.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use self_cell::self_cell;
use wasm_bindgen::prelude::*;

use super::cache::with_parser;
use super::with_buffers;
use crate::stream::{ChangeKind, Stream};
use crate::string_enum::string_enum;
use crate::tool::ArgumentParser;

/// The memory limit for open streams.
const MAX_BYTES: usize = 4 << 20;

string_enum! {
    /// How a chunk changed the partial value.
    pub enum FeedStatus {
        Unchanged = "Unchanged",
        /// The input text was appended unchanged to the open string.
        AppendInput = "AppendInput",
        /// The output buffer has a [`ChangeKind::Append`].
        AppendOutput = "AppendOutput",
        /// The output buffer has a [`ChangeKind::Patch`].
        Patch = "Patch",
        Evicted = "Evicted",
    }
}

/// The low bits of the `feedStream` result are the [`FeedStatus`]; the high bits count unread bytes.
pub(super) const FEED_STATUS_BITS: u32 = FeedStatus::ALL.len().next_power_of_two().ilog2();

self_cell! {
    struct OwnedStream {
        owner: Rc<ArgumentParser>,
        #[covariant]
        dependent: Stream,
    }
}

#[derive(Default)]
struct StreamCache {
    by_age: VecDeque<OwnedStream>,
    /// The handle of the oldest stream. Handles are not reused, so an evicted handle never refers to another.
    first_handle: u32,
    total_bytes: usize,
}

thread_local! {
    static STREAMS: RefCell<StreamCache> = RefCell::default();
}

impl StreamCache {
    fn shrink_to(&mut self, max_bytes: usize) {
        while self.total_bytes > max_bytes
            && let Some(oldest) = self.by_age.pop_front()
        {
            self.total_bytes -= oldest.borrow_dependent().estimate_bytes();
            self.first_handle = self.first_handle.wrapping_add(1);
        }
    }
}

/// Streams hold references to their parsers, so they must be evicted with them.
pub(super) fn evict_all() {
    STREAMS.with_borrow_mut(|streams| streams.shrink_to(0));
}

/// Returns the handle of a new stream, or `undefined` if the parser was evicted.
#[wasm_bindgen(js_name = openStream)]
pub fn open_stream(parser_handle: u32) -> Option<u32> {
    let stream = OwnedStream::new(with_parser(parser_handle, |parser| parser.cloned())?, |parser| {
        parser.create_stream()
    });
    STREAMS.with_borrow_mut(|streams| {
        streams.shrink_to(MAX_BYTES);
        let handle = streams.first_handle.wrapping_add(streams.by_age.len() as u32);
        streams.total_bytes += stream.borrow_dependent().estimate_bytes();
        streams.by_age.push_back(stream);
        Some(handle)
    })
}

#[wasm_bindgen(js_name = feedStream)]
pub fn feed_stream(handle: u32, length: usize) -> u32 {
    STREAMS.with_borrow_mut(|streams| {
        let Some(entry) = streams.by_age.get_mut(handle.wrapping_sub(streams.first_handle) as usize) else {
            return FeedStatus::Evicted as u32;
        };
        let result = entry.with_dependent_mut(|_, stream| {
            streams.total_bytes -= stream.estimate_bytes();
            let status = with_buffers(length, |call| match stream.feed(call.text, call.arena, call.output) {
                ChangeKind::Append if call.output.is_empty() => FeedStatus::Unchanged,
                ChangeKind::Append if call.output == call.text => FeedStatus::AppendInput,
                ChangeKind::Append => FeedStatus::AppendOutput,
                ChangeKind::Patch => FeedStatus::Patch,
            });
            streams.total_bytes += stream.estimate_bytes();
            (stream.count_unread_bytes() as u32) << FEED_STATUS_BITS | status as u32
        });
        streams.shrink_to(MAX_BYTES);
        result
    })
}
