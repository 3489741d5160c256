//! A design's filters, transforms and working memory for one shape of window.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use aligned_vec::AVec;
use num_complex::Complex;
use rayon::prelude::*;

use crate::adjoint::Tape;
use crate::average::Average;
use crate::band::Band;
use crate::design::Design;
use crate::error::{Result, SHRINK_WINDOW, at_most, window_fits};
use crate::fourier::{Buffers, Fourier};
use crate::limits;
use crate::paths::{Node, grow};
use crate::real::{Real, aligned_zeros};
use crate::simd::LANES;
use crate::spectrum::FilterSpectrum;

pub(crate) struct Cascade<T> {
    pub design: Design,
    pub window: [usize; 2],
    pub nodes: Vec<Node>,
    pub levels: Vec<(Fourier<T>, Average<T>)>,
    bands: Vec<Band<T>>,
    /// For each node but the root, which of `bands` leads to it.
    band_of: Vec<usize>,
    /// One for each thread, so that memory stays in that thread's cache and no lock is contended.
    shelves: Vec<Shelf<T>>,
}

/// Workspaces not in use. The alignment keeps two shelves off one cache line.
#[repr(align(128))]
struct Shelf<T>(Mutex<Vec<Workspace<T>>>);

pub(crate) struct Workspace<T> {
    /// One for each order that has children, and empty until it is needed.
    pub spectra: Vec<AVec<Complex<T>>>,
    /// Empty until a gradient is asked for.
    pub tapes: Vec<Tape<T>>,
    pub buffers: Buffers<T>,
}

pub(crate) fn lock<V>(mutex: &Mutex<V>) -> MutexGuard<'_, V> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Real> Cascade<T> {
    pub fn new(design: &Design, window: [usize; 2]) -> Result<Self> {
        window_fits(window[0].saturating_mul(window[1]))?;
        let nodes = grow(design)?;
        let design = design.for_window(window);

        // Many paths share a wavelet and a pair of levels, as do banks that are alike.
        let first_alike = |bank| design.banks.iter().position(|other| other == bank);
        let kinds: Vec<_> = design.banks.iter().map(first_alike).collect();
        let (mut recipes, mut known) = (Vec::new(), BTreeMap::new());
        let band_of = nodes[1..].iter().map(|node| {
            let (from, to) = (nodes[node.parent].level, node.level);
            *known.entry((kinds[node.order - 1], node.wavelet, from, to)).or_insert_with(|| {
                let filter = &design.banks[node.order - 1][node.wavelet].filter;
                recipes.push((FilterSpectrum::new::<T>(filter, window, from, design.convention), from, to));
                recipes.len() - 1
            })
        });
        let band_of = band_of.collect();
        let size = recipes.iter().map(|(filter, ..)| filter.size()).sum();
        at_most("filter values", size, limits::VALUES, SHRINK_WINDOW)?;

        let deepest = nodes.iter().map(|node| node.level).fold(0, u32::max);
        let level = |level| (Fourier::new(window, level), Average::new(&design, window, level));
        let levels: Vec<_> = (0..=deepest).into_par_iter().map(level).collect();
        // The finest filters come first and cost the most, so they are shared out one by one.
        let bands = recipes.par_iter().with_max_len(1);
        let bands =
            bands.map(|(filter, from, to)| Band::new(filter, to - from, &levels[*to as usize].0)).collect();
        let shelves = (0..rayon::current_num_threads()).map(|_| Shelf(Mutex::default())).collect();
        Ok(Self { design, window, nodes, levels, bands, band_of, shelves })
    }

    pub fn points(&self) -> usize {
        self.window[0] * self.window[1]
    }

    /// The filter that leads to a node from its parent.
    pub fn band(&self, node: usize) -> &Band<T> {
        &self.bands[self.band_of[node - 1]]
    }

    /// Room for a window, and for vectors that hang over it.
    pub fn buffer(&self) -> AVec<Complex<T>> {
        aligned_zeros(self.levels[0].0.room() + 2 * LANES)
    }

    /// Lends a workspace. It is kept for the next item, which then allocates nothing large.
    pub fn with_workspace<V>(&self, work: impl FnOnce(&mut Workspace<T>) -> V) -> V {
        let Shelf(shelf) = &self.shelves[rayon::current_thread_index().unwrap_or(0) % self.shelves.len()];
        let idle = lock(shelf).pop();
        let mut workspace = idle.unwrap_or_else(|| {
            let needs = self
                .levels
                .iter()
                .map(|(fourier, average)| fourier.scratch_length().max(average.scratch_length()));
            let fft = needs.fold(0, usize::max);
            Workspace {
                spectra: self.design.banks.iter().map(|_| AVec::new(0)).collect(),
                tapes: Vec::new(),
                buffers: Buffers { first: self.buffer(), second: self.buffer(), fft: aligned_zeros(fft) },
            }
        });
        let result = work(&mut workspace);
        lock(shelf).push(workspace);
        result
    }
}
