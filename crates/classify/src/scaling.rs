use std::borrow::Cow;
use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{check_count, check_positive, check_setting, check_table};
use crate::linalg::{TILE, gram, map_tiles, product, vectorised};

/// How columns are scaled. Every choice centres them and sets to zero any that was constant in training.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scaling {
    /// Columns keep their units.
    Centre,
    /// Each column gets unit variance.
    #[default]
    Standard,
    /// Consecutive groups of standardised columns each get a total variance, however many columns they have.
    Grouped(Vec<ColumnGroup>),
}

/// A run of columns, and its say in the model.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ColumnGroup {
    /// How many columns the group has.
    pub columns: usize,
    /// The sum of their variances after scaling.
    pub weight: f64,
}

/// A fitted [`Scaling`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scaler {
    mean: Array1<f64>,
    factor: Array1<f64>,
}

pub(crate) fn all_rows<T>(table: ArrayView2<T>) -> Vec<usize> {
    (0..table.nrows()).collect()
}

impl Scaler {
    /// Learns each column's centre and scale.
    pub fn fit(features: ArrayView2<f64>, scaling: &Scaling) -> Result<Self> {
        check_table(features)?;
        Self::fit_rows(features, &all_rows(features), scaling)
    }

    /// Centres and scales new rows.
    pub fn transform(&self, features: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.check(features)?;
        Ok(self.rows(features, &all_rows(features)))
    }

    pub(crate) fn fit_rows(features: ArrayView2<f64>, rows: &[usize], scaling: &Scaling) -> Result<Self> {
        let (count, columns) = (rows.len() as f64, features.ncols());
        let mean = column_sums(features, rows, &vec![0.0; columns], |value| value) / count;
        let squares = column_sums(features, rows, as_slice(&mean), |gap| gap * gap);
        let mut factor = Zip::from(&squares).and(&mean).map_collect(|squares: &f64, mean: &f64| {
            let deviation = (squares / count).sqrt();
            // The mean is itself rounded, so even a constant column deviates from it a little.
            let varies = deviation > 1e-10 * mean.abs();
            match scaling {
                _ if !varies => 0.0,
                Scaling::Centre => 1.0,
                _ => deviation.recip(),
            }
        });
        if let Scaling::Grouped(groups) = scaling {
            let covered = groups.iter().fold(0, |sum, group| group.columns.saturating_add(sum));
            check_count("columns in the scaling's groups", columns, covered)?;
            check_positive(
                "the list of group weights",
                &groups.iter().map(|group| group.weight).collect::<Vec<_>>(),
            )?;
            let mut start = 0;
            for group in groups {
                let mut factor = factor.slice_mut(s![start..start + group.columns]);
                let varying = factor.iter().filter(|&&factor| factor > 0.0).count().max(1);
                factor *= (group.weight / varying as f64).sqrt();
                start += group.columns;
            }
        }
        Ok(Self { mean, factor })
    }

    pub(crate) fn check(&self, features: ArrayView2<f64>) -> Result<()> {
        check_count("feature columns", self.mean.len(), features.ncols())?;
        check_table(features)
    }

    pub(crate) fn rows(&self, features: ArrayView2<f64>, rows: &[usize]) -> Array2<f64> {
        self.block(features, rows, 0..features.ncols())
    }

    /// Inner products between the scaled rows, without ever holding the whole scaled table.
    pub(crate) fn row_products(&self, features: ArrayView2<f64>, rows: &[usize]) -> Result<Array2<f64>> {
        check_size(rows.len())?;
        let tiles = self.column_tiles();
        Ok(gram(rows.len(), tiles.len(), |tile| self.block(features, rows, tiles[tile].clone())))
    }

    /// Inner products between the scaled columns, over these rows.
    pub(crate) fn column_products(&self, features: ArrayView2<f64>, rows: &[usize]) -> Result<Array2<f64>> {
        check_size(features.ncols())?;
        let tiles: Vec<&[usize]> = rows.chunks(TILE).collect();
        Ok(gram(features.ncols(), tiles.len(), |tile| self.rows(features, tiles[tile]).reversed_axes()))
    }

    /// The scaled table times `weights`.
    pub(crate) fn project(&self, features: ArrayView2<f64>, weights: ArrayView2<f64>) -> Array2<f64> {
        map_tiles(features, weights.ncols(), |tile| {
            let (rows, mut sums) = (all_rows(tile), Array2::zeros((tile.nrows(), weights.ncols())));
            for columns in self.column_tiles() {
                sums +=
                    &product(self.block(tile, &rows, columns.clone()).view(), weights.slice(s![columns, ..]));
            }
            sums
        })
    }

    /// One weighted sum of the scaled rows for each column of `weights`, as a column.
    pub(crate) fn combine_rows(
        &self,
        features: ArrayView2<f64>,
        rows: &[usize],
        weights: ArrayView2<f64>,
    ) -> Array2<f64> {
        let mut sums = Array2::zeros((features.ncols(), weights.ncols()));
        let tiles = sums.axis_chunks_iter_mut(Axis(0), TILE).into_par_iter().zip(self.column_tiles());
        tiles.for_each(|(mut sums, columns)| {
            sums.assign(&product(self.block(features, rows, columns).t(), weights))
        });
        sums
    }

    fn column_tiles(&self) -> Vec<Range<usize>> {
        let columns = self.mean.len();
        (0..columns).step_by(TILE).map(|start| start..columns.min(start + TILE)).collect()
    }

    fn block(&self, features: ArrayView2<f64>, rows: &[usize], columns: Range<usize>) -> Array2<f64> {
        let (mean, factor) =
            (&as_slice(&self.mean)[columns.clone()], &as_slice(&self.factor)[columns.clone()]);
        let mut values = vec![0.0; rows.len() * columns.len()];
        let mut rest = &mut values[..];
        for_each_row(
            features.slice(s![.., columns.clone()]),
            rows,
            #[inline(always)]
            |row| {
                let out = rest.split_off_mut(..row.len()).unwrap_or_default();
                for (((out, x), mean), factor) in out.iter_mut().zip(row).zip(mean).zip(factor) {
                    *out = (x - mean) * factor;
                }
            },
        );
        Array2::from_shape_vec((rows.len(), columns.len()), values).expect("every row is whole")
    }
}

fn as_slice(values: &Array1<f64>) -> &[f64] {
    values.as_slice().expect("standard layout")
}

/// Shows `visit` each of these rows as a slice, with the widest vectors that the processor has.
#[inline(always)]
fn for_each_row(features: ArrayView2<f64>, rows: &[usize], mut visit: impl FnMut(&[f64])) {
    vectorised(
        #[inline(always)]
        || {
            for &row in rows {
                let row = features.row(row);
                visit(&row.as_slice().map_or_else(|| Cow::Owned(row.to_vec()), Cow::Borrowed));
            }
        },
    );
}

/// For each column, the sum over these rows of a `term` of the value's distance from the column's `origin`. A thread
/// takes a fixed tile of rows.
fn column_sums(
    features: ArrayView2<f64>,
    rows: &[usize],
    origins: &[f64],
    term: impl Fn(f64) -> f64 + Sync,
) -> Array1<f64> {
    let of_tile = |tile: &[usize]| {
        let mut sums = vec![0.0; features.ncols()];
        for_each_row(
            features,
            tile,
            #[inline(always)]
            |row| {
                for ((sum, x), origin) in sums.iter_mut().zip(row).zip(origins) {
                    *sum += term(x - origin);
                }
            },
        );
        Array1::from(sums)
    };
    let sums: Vec<_> = rows.par_chunks(TILE).map(of_tile).collect();
    sums.into_iter().fold(Array1::zeros(features.ncols()), |total, sums| total + sums)
}

fn check_size(size: usize) -> Result<()> {
    check_setting(size <= 20_000, "the shorter side of a table to decompose", size, "at most 20,000")
}
