//! Memory for large tables. A lack of it is an error that names the file, where `Vec` would abort.

use std::alloc::{Layout, alloc_zeroed};
use std::io;

use crate::error::Cause;
use crate::limits::count_values;

/// Zeros for an array of this shape, if that is within the limit.
pub(crate) fn zeros(shape: &[usize]) -> Result<Vec<f64>, Cause> {
    let count = count_values(shape)?;
    if count == 0 {
        return Ok(Vec::new());
    }
    let layout = Layout::array::<f64>(count).map_err(|_| too_little(count))?;
    // SAFETY: the layout is not empty.
    let start = unsafe { alloc_zeroed(layout) }.cast::<f64>();
    if start.is_null() {
        return Err(too_little(count));
    }
    // SAFETY: the global allocator gave room for exactly `count` values, and zero bytes are the value 0.
    let mut values = unsafe { Vec::from_raw_parts(start, count, count) };
    ask_for_huge_pages(&mut values);
    Ok(values)
}

/// Makes room for `more` values.
pub(crate) fn reserve(values: &mut Vec<f64>, more: usize) -> Result<(), Cause> {
    if more > values.capacity() - values.len() {
        values.try_reserve(more).map_err(|_| too_little(values.len() + more))?;
        ask_for_huge_pages(values.spare_capacity_mut());
    }
    Ok(())
}

fn too_little(count: usize) -> Cause {
    let message = format!("there is not enough memory for {count} values of 8 bytes");
    Cause::Io(io::Error::new(io::ErrorKind::OutOfMemory, message))
}

/// Ordinary page faults cost more than decoding a binary file.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(values: &mut [T]) {
    use rustix::mm::{Advice, madvise};
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = values.as_ptr().align_offset(HUGE_PAGE);
    let aligned = values.get_mut(skipped..).unwrap_or_default();
    let length = size_of_val(aligned) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within `values`, and this advice changes no content. A refusal is harmless.
        let _ = unsafe { madvise(aligned.as_mut_ptr().cast(), length, Advice::LinuxHugepage) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut [T]) {}
