use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::linalg::argmax;

/// What a model says of some rows. Whatever does not apply to the outcome is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    /// Each row's class of highest probability.
    pub classes: Vec<usize>,
    /// Of each row and class, if the classes are equally likely beforehand.
    pub probabilities: Array2<f64>,
    /// A number in the outcome's units; a place on an ordered scale whose first class is 0; or a risk, which is 0
    /// on average and is higher for an earlier event.
    pub values: Vec<f64>,
}

impl Predictions {
    /// Gives each row its likeliest class.
    pub fn of_probabilities(probabilities: Array2<f64>) -> Self {
        let classes = probabilities.rows().into_iter().map(argmax).collect();
        Self { classes, probabilities, values: Vec::new() }
    }

    /// Adds the same model's predictions of more rows.
    ///
    /// # Panics
    /// If those are of another number of classes.
    pub fn extend(&mut self, more: Self) {
        self.classes.extend(more.classes);
        self.probabilities.append(Axis(0), more.probabilities.view()).expect("the same classes");
        self.values.extend(more.values);
    }
}
