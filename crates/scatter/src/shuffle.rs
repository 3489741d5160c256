//! Random choices among the points that do not depend on the order of their rows.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::{Error, require, require_size};

/// The rows in a random order that depends only on the seed and on their contents.
///
/// The copies of a repeated row are scattered like any other rows.
pub fn content_order(points: ArrayView2<f64>, seed: u64) -> Vec<usize> {
    content_order_by(points.nrows(), seed, |row| points.row(row).into_iter().copied())
}

/// As [`content_order`], for rows whose contents a function gives.
pub fn content_order_by<I: Iterator<Item = f64>>(
    rows: usize,
    seed: u64,
    contents: impl Fn(usize) -> I + Sync,
) -> Vec<usize> {
    let hash = |words: &mut Vec<[u8; 8]>, row: usize| {
        words.clear();
        // Adding zero turns -0.0 into 0.0.
        words.extend(contents(row).map(|value| (value + 0.0).to_le_bytes()));
        (xxh3_64_with_seed(words.as_flattened(), seed), row)
    };
    let mut keys: Vec<(u64, usize)> = (0..rows).into_par_iter().map_init(Vec::new, hash).collect();
    sort_hashes(&mut keys);
    for copies in keys.chunk_by_mut(|a, b| a.0 == b.0) {
        for (copy, key) in (0..).zip(copies).skip(1) {
            key.0 = xxh3_64_with_seed(&key.0.to_le_bytes(), copy);
        }
    }
    sort_hashes(&mut keys);
    keys.into_iter().map(|(_, row)| row).collect()
}

/// Hashes are spread evenly, so their leading bits nearly sort them.
fn sort_hashes(keys: &mut Vec<(u64, usize)>) {
    if keys.is_sorted() {
        return;
    }
    let bits = keys.len().ilog2();
    let bucket = |key: &(u64, usize)| (key.0 >> (64 - bits)) as usize;
    let mut ends = vec![0; 1 << bits];
    keys.iter().for_each(|key| ends[bucket(key)] += 1);
    let mut start = 0;
    ends.iter_mut().for_each(|end| start += std::mem::replace(end, start));
    for key in std::mem::replace(keys, vec![(0, 0); start]) {
        keys[ends[bucket(&key)]] = key;
        ends[bucket(&key)] += 1;
    }
    keys.chunk_by_mut(|a, b| bucket(a) == bucket(b)).for_each(<[_]>::sort_unstable);
}

/// `count` signals that are each 1 at one point and 0 elsewhere: the first points in [`content_order`].
pub fn diracs(points: ArrayView2<f64>, count: usize, seed: u64) -> Result<Array2<f64>, Error> {
    require("the number of Diracs", count as f64, 1.0, points.nrows() as f64)?;
    require_size(points.nrows().saturating_mul(count))?;
    let mut signals = Array2::zeros((points.nrows(), count));
    for (signal, point) in content_order(points, seed).into_iter().take(count).enumerate() {
        signals[(point, signal)] = 1.0;
    }
    Ok(signals)
}
