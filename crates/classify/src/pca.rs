//! Principal component analysis: by linfa-reduction where it can, and otherwise from the table's inner products.

use linfa::DatasetBase;
use linfa::traits::Fit;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::design::generator;
use crate::eigen::Eigenpairs;
use crate::error::{check_setting, check_table};
use crate::linalg::{argmax, product};
use crate::quiet::unless_panicking;
use crate::scaling::all_rows;
use crate::{Result, Scaler, Scaling};

/// linfa's block iteration (LOBPCG; Knyazev, 2001) is silently wrong on many components.
const LINFA_COMPONENTS: usize = 10;
/// It also breaks down unless the table has this many dimensions per component.
const LINFA_DIMENSIONS: usize = 4;
/// The sum of squares to which linfa's input is rescaled. Its tolerance is an absolute 1e-10, so it stops too early
/// on small values. On large ones, rounding keeps it from ever stopping, and it diverges and panics.
const LINFA_SCALE: f64 = 10.0;
/// The largest residual of a component that is accepted from linfa, relative to its eigenvalue.
const RESIDUAL: f64 = 1e-6;

/// Which principal components to keep.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Components {
    /// The most to keep; data of lower rank gives fewer.
    pub count: usize,
    /// Whether each is rescaled to unit variance.
    pub whiten: bool,
}

impl Default for Components {
    fn default() -> Self {
        Self { count: 10, whiten: false }
    }
}

/// Fitted principal components, with the scaling that precedes them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pca {
    scaler: Scaler,
    loadings: Array2<f64>,
    variances: Array1<f64>,
}

impl Pca {
    /// Finds the leading components of the scaled features. Constant data gives one component, always zero.
    pub fn fit(features: ArrayView2<f64>, scaling: &Scaling, components: Components) -> Result<Self> {
        check_table(features)?;
        Self::fit_rows(features, &all_rows(features), scaling, components)
    }

    /// Each row's coordinates along the components.
    pub fn transform(&self, features: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.scaler.check(features)?;
        Ok(self.project(features))
    }

    /// The variance along each component before any whitening, largest first.
    pub fn variances(&self) -> ArrayView1<'_, f64> {
        self.variances.view()
    }

    /// The weight of each scaled feature (rows) in each component (columns).
    pub fn loadings(&self) -> ArrayView2<'_, f64> {
        self.loadings.view()
    }

    pub(crate) fn fit_rows(
        features: ArrayView2<f64>,
        rows: &[usize],
        scaling: &Scaling,
        components: Components,
    ) -> Result<Self> {
        let Components { count, whiten } = components;
        check_setting(count > 0, "the number of principal components", count, "at least 1")?;
        let scaler = Scaler::fit_rows(features, rows, scaling)?;
        let dimensions = features.ncols().min(rows.len() - 1);
        // Whitening would magnify the error that an iteration leaves in the last components.
        let suits_linfa = !whiten && count <= LINFA_COMPONENTS && count * LINFA_DIMENSIONS <= dimensions;
        let found = suits_linfa.then(|| by_linfa(scaler.rows(features, rows), count)).flatten();
        let Eigenpairs { values, vectors: mut loadings } = match found {
            Some(pairs) => pairs,
            None => by_inner_products(features, rows, &scaler, components)?,
        };
        if values.is_empty() {
            return Ok(Self::of_constants(scaler, features.ncols()));
        }
        let variances = values / (rows.len() - 1) as f64;
        for (mut loading, variance) in loadings.columns_mut().into_iter().zip(&variances) {
            // A solver may return either sign.
            let sign = loading[argmax(loading.abs().view())].signum();
            loading *= if whiten { sign / variance.sqrt() } else { sign };
        }
        Ok(Self { scaler, loadings: loadings.as_standard_layout().into_owned(), variances })
    }

    /// An orthonormal basis of `rank` random combinations of the rows, which holds about the leading components
    /// (Halko, Martinsson and Tropp, 2011). Its variances are rough.
    pub(crate) fn sketch(
        features: ArrayView2<f64>,
        rows: &[usize],
        scaling: &Scaling,
        rank: usize,
    ) -> Result<Self> {
        check_setting(rank > 0, "the rank of a ridge", rank, "at least 1")?;
        let scaler = Scaler::fit_rows(features, rows, scaling)?;
        let mut generator = generator(0, 0);
        let signs =
            Array2::from_shape_simple_fn((rows.len(), rank), || if generator.r#gen() { 1.0 } else { -1.0 });
        let range = scaler.combine_rows(features, rows, signs.view());
        let Eigenpairs { values, vectors } = Eigenpairs::of(product(range.t(), range.view()).view(), rank)?;
        if values.is_empty() {
            return Ok(Self::of_constants(scaler, features.ncols()));
        }
        let loadings = product(range.view(), (vectors / values.sqrt()).view());
        Ok(Self { scaler, loadings, variances: values / (rank * rows.len()) as f64 })
    }

    fn of_constants(scaler: Scaler, columns: usize) -> Self {
        Self { scaler, loadings: Array2::zeros((columns, 1)), variances: Array1::zeros(1) }
    }

    pub(crate) fn into_scaler(self) -> Scaler {
        self.scaler
    }

    pub(crate) fn project(&self, features: ArrayView2<f64>) -> Array2<f64> {
        self.scaler.project(features, self.loadings.view())
    }
}

/// The leading eigenpairs of XᵀX for a centred table X, if linfa's answer passes its check.
fn by_linfa(mut table: Array2<f64>, count: usize) -> Option<Eigenpairs> {
    let unit = Some(table.fold(0.0, |sum, value| sum + value * value) / LINFA_SCALE)
        .filter(|unit| unit.is_normal())?;
    table /= unit.sqrt();
    let dataset = DatasetBase::from(table.view());
    // Even at this scale, it can diverge on a table with only a few distinct singular values.
    let fitted = unless_panicking(|| linfa_reduction::Pca::params(count).fit(&dataset))?.ok()?;
    let values = fitted.singular_values().pow2();
    let vectors = fitted.components().t().to_owned();
    let images = product(table.t(), product(table.view(), vectors.view()).view());
    let residuals = (images / &values - &vectors).pow2().sum_axis(Axis(0)).sqrt();
    let overlaps = product(vectors.t(), vectors.view()) - Array2::<f64>::eye(values.len());
    let is_right =
        values.len() == count && residuals.iter().chain(&overlaps).all(|error| error.abs() < RESIDUAL);
    is_right.then(|| Eigenpairs { values: values * unit, vectors })
}

/// The same eigenpairs for the scaled rows, from the inner products along the table's shorter side.
fn by_inner_products(
    features: ArrayView2<f64>,
    rows: &[usize],
    scaler: &Scaler,
    Components { count, whiten }: Components,
) -> Result<Eigenpairs> {
    if rows.len() > features.ncols() {
        return Eigenpairs::leading(scaler.column_products(features, rows)?.view(), count);
    }
    let solve = if whiten { Eigenpairs::of } else { Eigenpairs::leading };
    let Eigenpairs { values, vectors } = solve(scaler.row_products(features, rows)?.view(), count)?;
    let vectors = scaler.combine_rows(features, rows, (vectors / values.sqrt()).view());
    Ok(Eigenpairs { values, vectors })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A centred table of at most this rank, whose singular values fall as a power of their position.
    fn table(rows: usize, columns: usize, rank: usize, power: i32) -> Array2<f64> {
        let mut generator = generator(1, rank);
        let mut random = |shape| Array2::from_shape_simple_fn(shape, || generator.gen_range(-1.0..1.0));
        let table = (random((rows, rank)) / Array1::range(1.0, rank as f64 + 0.5, 1.0).powi(power))
            .dot(&random((rank, columns)));
        &table - table.mean_axis(Axis(0)).unwrap()
    }

    fn assert_agrees_with_faer(table: &Array2<f64>, found: Eigenpairs) {
        let expected = Eigenpairs::of(table.t().dot(table).view(), found.values.len()).unwrap();
        let ratios = found.values / expected.values;
        let cosines = (found.vectors * expected.vectors).sum_axis(Axis(0));
        assert!(
            ratios.iter().chain(&cosines).all(|one| (one.abs() - 1.0).abs() < 1e-9),
            "{ratios} {cosines}"
        );
    }

    #[test]
    fn linfa_finds_ten_components_at_any_scale() {
        for (rows, columns) in [(43, 200), (400, 60)] {
            for scale in [1e-14, 1.0, 1e14] {
                let table = table(rows, columns, 60, 1) * scale;
                assert_agrees_with_faer(&table, by_linfa(table.clone(), 10).unwrap());
            }
        }
    }

    #[test]
    fn linfa_is_right_or_refused_at_any_rank() {
        for count in [1, 2, 10] {
            for (rank, power) in (1..45).flat_map(|rank| [(rank, 0), (rank, 3)]) {
                let table = table(120, 50, rank, power) * 1e6;
                by_linfa(table.clone(), count)
                    .into_iter()
                    .for_each(|found| assert_agrees_with_faer(&table, found));
            }
        }
        // Here the iteration breaks down in its first step, and linfa reports success.
        assert!(by_linfa(table(48, 100, 12, 1), 10).is_none());
    }
}
