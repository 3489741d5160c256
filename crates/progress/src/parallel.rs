//! Parallel loops that give the same error on any number of threads, and keep few items in memory.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// The bytes of items that may be in flight together. A larger item goes alone.
const IN_FLIGHT: usize = 128 << 20;
/// Where each item is worked on by itself, each thread may hold twice as much, up to this many times it in all.
const MOST_SHARES: usize = 6;

/// Cuts the positions of `bytes` into runs that fit in memory together. They do not depend on the number of threads.
pub fn waves(bytes: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
    waves_within(IN_FLIGHT, bytes)
}

fn waves_within(most: usize, bytes: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
    let (mut waves, mut held) = (Vec::<Vec<usize>>::new(), 0_usize);
    for (index, size) in bytes.into_iter().enumerate() {
        held = held.saturating_add(size);
        match waves.last_mut() {
            Some(wave) if held <= most => wave.push(index),
            _ => {
                waves.push(vec![index]);
                held = size;
            }
        }
    }
    waves
}

/// Does `work` for each position of `bytes`, as many at a time as fit in memory.
///
/// One parallel loop would not bound memory: a thread that waits inside an item takes up another.
pub fn in_waves<T: Send, E: Send>(
    bytes: impl IntoIterator<Item = usize>,
    work: impl Fn(usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let mut results = Vec::new();
    for wave in waves_within(IN_FLIGHT * (2 * rayon::current_num_threads()).min(MOST_SHARES), bytes) {
        results.extend(in_parallel(&wave, |&index| work(index))?);
    }
    Ok(results)
}

/// Maps the items on every thread. The error is always that of the first item to have one.
pub fn in_parallel<'a, I: Sync, T: Send, E: Send>(
    items: &'a [I],
    work: impl Fn(&'a I) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let outcomes: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    until_failure(items.len(), &|index| {
        let outcome = work(&items[index]);
        outcomes[index].lock().unwrap_or_else(PoisonError::into_inner).insert(outcome).is_ok()
    });
    outcomes
        .into_iter()
        .filter_map(|slot| slot.into_inner().unwrap_or_else(PoisonError::into_inner))
        .collect()
}

/// Not being generic, this spares every caller from compiling rayon's machinery again.
fn until_failure(count: usize, succeeds: &(dyn Fn(usize) -> bool + Sync)) {
    let first_failure = AtomicUsize::new(usize::MAX);
    (0..count).into_par_iter().with_max_len(1).for_each(|index| {
        if index < first_failure.load(Ordering::Relaxed) && !succeeds(index) {
            first_failure.fetch_min(index, Ordering::Relaxed);
        }
    });
}
