//! The allocator and the random seed that the Rust runtime needs from its host.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

/// Tracks allocated bytes. The size of the wasm memory cannot be used for this, because it never shrinks.
struct CountingAllocator {
    inner: WasmDynamicTalc,
    allocated_bytes: AtomicUsize,
}

#[global_allocator]
static ALLOCATOR: CountingAllocator =
    CountingAllocator { inner: new_wasm_dynamic_allocator(), allocated_bytes: AtomicUsize::new(0) };

// SAFETY: every call is forwarded unchanged to the inner allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.allocated_bytes.fetch_add(layout.size(), Relaxed);
        // SAFETY: the inner allocator has the same preconditions as this method.
        unsafe { self.inner.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.allocated_bytes.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { self.inner.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.allocated_bytes.fetch_add(size.wrapping_sub(layout.size()), Relaxed);
        // SAFETY: as above.
        unsafe { self.inner.realloc(pointer, layout, size) }
    }
}

pub(super) fn get_allocated_bytes() -> usize {
    ALLOCATOR.allocated_bytes.load(Relaxed)
}

/// Seeds hash maps. `crypto.getRandomValues` would throw in a Worker that defines tools at module scope.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    destination: *mut u8,
    length: usize,
) -> Result<(), getrandom::Error> {
    for index in 0..length {
        // SAFETY: getrandom passes a buffer of `length` bytes.
        unsafe { destination.add(index).write((js_sys::Math::random() * 256.0) as u8) };
    }
    Ok(())
}
