//! What is known of each row besides its features: its outcome, its group and its covariates.

mod adjustment;
mod covariates;
mod folds;
mod shuffle;
mod target;

use std::collections::BTreeSet;
use std::fmt::Display;

use ndarray::{Array2, ArrayView2, Axis};
use rand::{Rng, RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

pub(crate) use self::adjustment::{Adjustment, centre_within, orthonormal};
pub use self::covariates::Covariates;
pub(crate) use self::covariates::Splines;
pub use self::folds::{Fold, Splitting};
pub(crate) use self::shuffle::{Shuffler, check_permutations, p_value};
pub use self::target::{Measure, Target};
use crate::error::{check_count, check_table};
use crate::{Error, Result};

/// Each row's outcome, group and covariates.
///
/// A group is any unit whose rows are not independent of each other, such as a patient or a speaker. Groups are
/// numbered from zero in the sorted order of their names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Design {
    target: Target,
    /// [`Target::levels`], which every permutation needs.
    levels: Vec<usize>,
    groups: Vec<usize>,
    group_names: Vec<String>,
    covariates: Option<Covariates>,
    paired: bool,
}

/// Each item's number, and the distinct items' names.
pub(crate) fn number<T: Ord + Display>(items: impl IntoIterator<Item = T>) -> (Vec<usize>, Vec<String>) {
    let items: Vec<T> = items.into_iter().collect();
    let distinct: Vec<&T> = items.iter().collect::<BTreeSet<_>>().into_iter().collect();
    let numbers = items.iter().map(|item| distinct.partition_point(|&other| other < item)).collect();
    (numbers, distinct.iter().map(ToString::to_string).collect())
}

/// The positions at which each number below `count` stands.
pub(crate) fn positions(numbers: &[usize], count: usize) -> Vec<Vec<usize>> {
    let mut positions = vec![Vec::new(); count];
    for (position, &number) in numbers.iter().enumerate() {
        positions[number].push(position);
    }
    positions
}

pub(crate) fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

/// Independent streams from one seed, so that draws can be made in any order.
pub(crate) fn generator(seed: u64, stream: usize) -> ChaCha8Rng {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    generator.set_stream(stream as u64);
    generator
}

/// Draws places from one of those streams, with a cheaper generator and no rejections. A permutation test or a bootstrap
/// of fixed scores does little else.
pub(crate) struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64, stream: usize) -> Self {
        Self(Xoshiro256PlusPlus::from_seed(generator(seed, stream).r#gen()))
    }

    /// A place below `count`. With 64 bits to draw on, none is measurably likelier than another.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }
}

pub(crate) fn check_samples(features: ArrayView2<f64>, design: &Design) -> Result<()> {
    check_count("rows of features, one per outcome", design.rows(), features.nrows())?;
    check_table(features)
}

pub(crate) fn check_scores(design: &Design, folds: &[Fold], scores: &[Array2<f64>]) -> Result<()> {
    design.require_classes("class scores")?;
    design.check_folds(folds)?;
    check_count("tables of scores, one per fold", folds.len(), scores.len())?;
    folds.iter().zip(scores).try_for_each(|(fold, scores)| {
        check_count("rows of scores, one per test sample", fold.test.len(), scores.nrows())?;
        check_count("columns of scores, one per class", design.classes().len(), scores.ncols())?;
        check_table(scores.view())
    })
}

impl Design {
    /// Takes one class and one group per row, as names or numbers. There must be two classes or more.
    pub fn new(
        labels: impl IntoIterator<Item: Ord + Display>,
        groups: impl IntoIterator<Item: Ord + Display>,
    ) -> Result<Self> {
        Self::of(Target::classes(labels), groups)
    }

    /// A design of classes in which every row is its own group.
    pub fn independent(labels: &[impl Ord + Display]) -> Result<Self> {
        Self::new(labels, 0..labels.len())
    }

    /// Takes any kind of outcome, and one group per row.
    pub fn of(target: Target, groups: impl IntoIterator<Item: Ord + Display>) -> Result<Self> {
        let (groups, group_names) = number(groups);
        check_count("patient names, one per outcome", target.rows(), groups.len())?;
        target.check()?;
        Ok(Self { levels: target.levels(), target, groups, group_names, covariates: None, paired: false })
    }

    /// Adds what was known of each row beforehand. A table with no columns adds nothing.
    pub fn with_covariates(self, covariates: Covariates) -> Result<Self> {
        if covariates.names.is_empty() && covariates.values.is_empty() {
            return Ok(self.without_covariates());
        }
        Covariates::check(&covariates.names, covariates.values.view(), self.rows())?;
        Ok(Self { covariates: Some(covariates), ..self })
    }

    /// Drops the covariates.
    pub fn without_covariates(self) -> Self {
        Self { covariates: None, ..self }
    }

    /// Sets whether the question is about change within each group. If so, linear models learn from that change
    /// alone, and rows are ranked only against others of their group.
    pub fn with_pairing(self, paired: bool) -> Self {
        Self { paired, ..self }
    }

    /// What [`Self::with_pairing`] set.
    pub fn is_paired(&self) -> bool {
        self.paired
    }

    /// The number of groups whose rows differ in their outcome.
    pub fn mixed_groups(&self) -> usize {
        let is_mixed = |rows: &&Vec<usize>| rows.iter().any(|&row| self.levels[row] != self.levels[rows[0]]);
        self.group_rows().iter().filter(is_mixed).count()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.groups.len()
    }

    /// The outcome.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The covariates, if there are any.
    pub fn covariates(&self) -> Option<&Covariates> {
        self.covariates.as_ref()
    }

    /// Each row's class, as a position in [`Self::classes`]. Empty for numbers and survival.
    pub fn labels(&self) -> &[usize] {
        self.target.labels()
    }

    /// The names of the classes. Empty for numbers and survival.
    pub fn classes(&self) -> &[String] {
        self.target.names()
    }

    /// Each row's group.
    pub fn patients(&self) -> &[usize] {
        &self.groups
    }

    /// The names of the groups.
    pub fn patient_names(&self) -> &[String] {
        &self.group_names
    }

    /// The design of some rows only. Classes keep their numbers; groups are numbered afresh.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn subset(&self, rows: &[usize]) -> Self {
        let kept: BTreeSet<usize> = rows.iter().map(|&row| self.groups[row]).collect();
        let some = |all: &Covariates| Covariates {
            names: all.names.clone(),
            values: all.values.select(Axis(0), rows),
        };
        Self {
            target: self.target.subset(rows),
            levels: pick(&self.levels, rows),
            groups: number(pick(&self.groups, rows)).0,
            group_names: kept.iter().map(|&group| self.group_names[group].clone()).collect(),
            covariates: self.covariates.as_ref().map(some),
            paired: self.paired,
        }
    }

    /// These groups with other classes.
    pub(crate) fn relabelled(&self, labels: Vec<usize>) -> Self {
        let target = Target::Classes { labels, names: self.classes().to_vec() };
        Self { levels: target.levels(), target, ..self.clone() }
    }

    pub(crate) fn levels(&self) -> &[usize] {
        &self.levels
    }

    pub(crate) fn class_rows(&self) -> Vec<Vec<usize>> {
        positions(self.labels(), self.classes().len())
    }

    pub(crate) fn group_rows(&self) -> Vec<Vec<usize>> {
        positions(&self.groups, self.group_names.len())
    }

    /// The sets of rows within which outcomes are compared: each group if the design is paired, or else all rows.
    pub(crate) fn strata(&self) -> Vec<Vec<usize>> {
        if self.paired { self.group_rows() } else { vec![(0..self.rows()).collect()] }
    }

    /// Each group's distinct classes, in order.
    pub(crate) fn group_classes(&self) -> Vec<Vec<usize>> {
        let mut classes = vec![Vec::new(); self.group_names.len()];
        for (&label, &group) in self.labels().iter().zip(&self.groups) {
            if let Err(place) = classes[group].binary_search(&label) {
                classes[group].insert(place, label);
            }
        }
        classes
    }

    /// The groups that have a row of each class.
    pub(crate) fn class_groups(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.classes().len()];
        for (group, classes) in self.group_classes().iter().enumerate() {
            classes.iter().for_each(|&class| groups[class].push(group));
        }
        groups
    }

    /// The name of a class that none of these rows has.
    pub(crate) fn class_missing_from(&self, rows: &[usize]) -> Option<String> {
        let (labels, classes) = (self.labels(), self.classes());
        let missing = (0..classes.len()).find(|&class| rows.iter().all(|&row| labels[row] != class));
        missing.map(|class| classes[class].clone())
    }

    /// Refuses numbers and survival on behalf of something that only classifies.
    pub(crate) fn require_classes(&self, model: &'static str) -> Result<()> {
        match self.target {
            Target::Classes { .. } | Target::Ordered { .. } => Ok(()),
            Target::Numbers(_) => Err(Error::Unsupported { model, task: "predict numbers" }),
            Target::Survival { .. } => Err(Error::Unsupported { model, task: "predict survival" }),
        }
    }
}
