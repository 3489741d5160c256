use std::collections::BTreeSet;
use std::fmt::Display;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::error::check_count;
use crate::{Error, Result};

/// Each sample's class and patient. A patient is any unit whose samples are not independent of each other.
///
/// Classes and patients are numbered from zero in the sorted order of their names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Design {
    labels: Vec<usize>,
    patients: Vec<usize>,
    classes: Vec<String>,
    patient_names: Vec<String>,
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

impl Design {
    /// Takes one label and one patient a sample, as names or numbers. There must be two classes or more.
    pub fn new(
        labels: impl IntoIterator<Item: Ord + Display>,
        patients: impl IntoIterator<Item: Ord + Display>,
    ) -> Result<Self> {
        let ((labels, classes), (patients, patient_names)) = (number(labels), number(patients));
        check_count("patient names, one a label", labels.len(), patients.len())?;
        if classes.len() < 2 {
            return Err(Error::OneClass { found: classes });
        }
        Ok(Self { labels, patients, classes, patient_names })
    }

    /// A design in which every sample is its own patient.
    pub fn independent(labels: &[impl Ord + Display]) -> Result<Self> {
        Self::new(labels, 0..labels.len())
    }

    /// Each sample's class, as a position in [`Self::classes`].
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// Each sample's patient.
    pub fn patients(&self) -> &[usize] {
        &self.patients
    }

    /// The names of the classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The names of the patients.
    pub fn patient_names(&self) -> &[String] {
        &self.patient_names
    }

    /// Whether some patient has samples of more than one class.
    pub fn is_paired(&self) -> bool {
        self.patient_classes().iter().any(|classes| classes.len() > 1)
    }

    /// The design of some samples only. Classes keep their numbers; patients are numbered afresh.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn subset(&self, rows: &[usize]) -> Self {
        let (patients, _) = number(pick(&self.patients, rows));
        let kept: BTreeSet<usize> = rows.iter().map(|&row| self.patients[row]).collect();
        let patient_names = kept.iter().map(|&patient| self.patient_names[patient].clone()).collect();
        Self { labels: pick(&self.labels, rows), patients, classes: self.classes.clone(), patient_names }
    }

    pub(crate) fn relabelled(&self, labels: Vec<usize>) -> Self {
        Self { labels, ..self.clone() }
    }

    pub(crate) fn class_rows(&self) -> Vec<Vec<usize>> {
        positions(&self.labels, self.classes.len())
    }

    pub(crate) fn patient_rows(&self) -> Vec<Vec<usize>> {
        positions(&self.patients, self.patient_names.len())
    }

    /// Each patient's distinct classes, in order.
    pub(crate) fn patient_classes(&self) -> Vec<Vec<usize>> {
        let mut classes = vec![Vec::new(); self.patient_names.len()];
        for (&label, &patient) in self.labels.iter().zip(&self.patients) {
            if let Err(place) = classes[patient].binary_search(&label) {
                classes[patient].insert(place, label);
            }
        }
        classes
    }

    /// The name of a class that none of these samples has.
    pub(crate) fn class_missing_from(&self, rows: &[usize]) -> Option<String> {
        let missing =
            (0..self.classes.len()).find(|&class| rows.iter().all(|&row| self.labels[row] != class));
        missing.map(|class| self.classes[class].clone())
    }
}
