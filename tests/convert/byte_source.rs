//! Pseudorandom choices read from bytes, so that a seed and a fuzzer can drive the same generators.

pub struct ByteSource<'b>(&'b [u8]);

impl<'b> ByteSource<'b> {
    pub fn new(bytes: &'b [u8]) -> Self {
        Self(bytes)
    }

    /// Returns a number below `count`. It is 0 after the last byte, so generators list their simplest case first.
    pub fn next_index(&mut self, count: usize) -> usize {
        self.0.split_off_first().map_or(0, |byte| usize::from(*byte) % count)
    }

    /// Returns true with a probability of 1 / `count`.
    pub fn is_one_in(&mut self, count: usize) -> bool {
        self.next_index(count) == count - 1
    }

    pub fn pick_item<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.next_index(items.len())].clone()
    }

    /// Generates from `min_count` to `max_count` items, inclusive.
    pub fn generate_items<T>(
        &mut self,
        min_count: usize,
        max_count: usize,
        mut generate: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..min_count + self.next_index(max_count - min_count + 1)).map(|_| generate(self)).collect()
    }
}
