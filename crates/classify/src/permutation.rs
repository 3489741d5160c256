//! How often labels that mean nothing do as well.

use ndarray::{Array2, Array3, Axis};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::design::generator;
use crate::error::{check_count, check_setting};
use crate::ranking::auc_of;
use crate::{CrossValidation, Design, Result};

/// The columns of scores, over permutations and classes, that share one matrix product.
const BATCH: usize = 128;

/// A permutation test that takes its folds a few at a time, for tables too large to prepare them all at once.
///
/// However the folds are divided, the result is that of [`CrossValidation::p_value`] on all of them.
#[derive(Debug, Clone)]
pub struct PermutationTest {
    seed: u64,
    /// For the true labels and then each shuffle, and for each class: the pairs ranked rightly, and all pairs.
    pairs: Array3<f64>,
}

impl PermutationTest {
    /// A test that has seen no fold yet.
    pub fn new(design: &Design, permutations: usize, seed: u64) -> Result<Self> {
        let allowed = (1..=1_000_000).contains(&permutations);
        check_setting(allowed, "the number of permutations", permutations, "from 1 to 1,000,000")?;
        Ok(Self { seed, pairs: Array3::zeros((1 + permutations, design.classes().len(), 2)) })
    }

    /// Fits and tunes the model afresh on these folds for each of [`Design::permuted_labels`].
    pub fn add(&mut self, validation: &CrossValidation) -> Result<()> {
        let (design, classes) = (validation.design(), self.pairs.dim().1);
        check_count("classes", classes, design.classes().len())?;
        let (shuffler, batch) = (Shuffler::new(design), BATCH.div_ceil(classes - 1));
        let labels = |index: usize| match index.checked_sub(1) {
            Some(draw) => shuffler.labels(self.seed, draw),
            None => design.labels().to_vec(),
        };
        let batches = self.pairs.axis_chunks_iter_mut(Axis(0), batch).into_par_iter().enumerate();
        batches.try_for_each(|(number, mut pairs)| {
            let labellings: Vec<_> = (number * batch..).take(pairs.dim().0).map(labels).collect();
            let found: Vec<Array2<f64>> = validation.ranked_pairs(&labellings)?;
            pairs.outer_iter_mut().zip(found).for_each(|(mut pairs, found)| pairs += &found);
            Ok(())
        })
    }

    /// The chance of an AUC this high if the features say nothing, or `None` if there is no AUC.
    pub fn p_value(&self) -> Option<f64> {
        let mut aucs = self.pairs.outer_iter().map(auc_of);
        let observed = aucs.next()??;
        // A permutation with no AUC counts against the result, which errs on the safe side.
        let as_high = aucs.filter(|auc| auc.is_none_or(|auc| auc >= observed - 1e-12)).count();
        Some((as_high + 1) as f64 / self.pairs.dim().0 as f64)
    }
}

impl Design {
    /// Labels as they might have fallen if the features said nothing about them; `draw` numbers the shuffle.
    ///
    /// Patients with one class swap labels whole. A patient with several has those classes shuffled among
    /// themselves, so that replicates of one condition still share a label.
    pub fn permuted_labels(&self, seed: u64, draw: usize) -> Vec<usize> {
        Shuffler::new(self).labels(seed, draw)
    }
}

struct Shuffler {
    /// The distinct classes of each patient, end to end.
    classes: Vec<usize>,
    /// Each sample's place among those.
    places: Vec<usize>,
    /// The places of the patients with one class, and of each of the others.
    singles: Vec<usize>,
    several: Vec<std::ops::Range<usize>>,
}

impl Shuffler {
    fn new(design: &Design) -> Self {
        let (own, mut starts) = (design.patient_classes(), vec![0]);
        own.iter().for_each(|classes| starts.push(starts[starts.len() - 1] + classes.len()));
        let place = |(&label, &patient): (&usize, &usize)| {
            starts[patient] + own[patient].partition_point(|&class| class < label)
        };
        let spans = || starts.windows(2).map(|ends| ends[0]..ends[1]);
        Self {
            classes: own.concat(),
            places: design.labels().iter().zip(design.patients()).map(place).collect(),
            singles: spans().filter(|span| span.len() == 1).map(|span| span.start).collect(),
            several: spans().filter(|span| span.len() > 1).collect(),
        }
    }

    fn labels(&self, seed: u64, draw: usize) -> Vec<usize> {
        let mut generator = generator(seed, draw);
        let (mut classes, mut donors) = (self.classes.clone(), self.singles.clone());
        donors.shuffle(&mut generator);
        self.singles.iter().zip(donors).for_each(|(&place, donor)| classes[place] = self.classes[donor]);
        self.several.iter().for_each(|span| classes[span.clone()].shuffle(&mut generator));
        self.places.iter().map(|&place| classes[place]).collect()
    }
}
