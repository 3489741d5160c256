use std::ops::{Deref, DerefMut};

use super::precision::Precision;

const CACHE_LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;

/// Zeroed memory that starts on a cache line, or on a huge page if it fills one.
#[derive(Debug)]
pub(crate) struct Buffer<T> {
    storage: Vec<T>,
    start: usize,
    len: usize,
}

impl<T: Precision> Buffer<T> {
    pub fn zeros(len: usize) -> Self {
        let bytes = len * size_of::<T>();
        let alignment = if bytes >= 2 * HUGE_PAGE { HUGE_PAGE } else { CACHE_LINE };
        let mut storage: Vec<T> = vec![T::ZERO; len + alignment / size_of::<T>()];
        let start: usize = storage.as_ptr().align_offset(alignment);
        if alignment == HUGE_PAGE {
            prefer_huge_pages(&mut storage[start..start + len]);
        }
        Self { storage, start, len }
    }
}

/// Faulting in small pages would cost as much as computing the values that go on them.
#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(memory: &mut [T]) {
    // SAFETY: the range is ours, and the advice changes no contents. If it is declined, we are only slower.
    unsafe { libc::madvise(memory.as_mut_ptr().cast(), size_of_val(memory), libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.storage[self.start..self.start + self.len]
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..self.start + self.len]
    }
}
