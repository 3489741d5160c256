use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::eigen::{Eigenpairs, LINFA_SIZE};
use crate::error::{check_setting, check_table};
use crate::linalg::argmax;
use crate::scaling::all_rows;
use crate::{Result, Scaler, Scaling};

/// With fewer columns than this, linfa's iteration would be most of the cost.
const MANY_COLUMNS: usize = 4_000;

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
        Components { count, whiten }: Components,
    ) -> Result<Self> {
        check_setting(count > 0, "the number of principal components", count, "at least 1")?;
        let scaler = Scaler::fit_rows(features, rows, scaling)?;
        let Eigenpairs { values, vectors: mut loadings } = if rows.len() <= features.ncols() {
            let products = scaler.row_products(features, rows)?;
            // Whitening magnifies the error that an iteration leaves in the last components.
            let is_small = rows.len() <= LINFA_SIZE && features.ncols() < MANY_COLUMNS;
            let solve = if whiten || is_small { Eigenpairs::of } else { Eigenpairs::leading };
            let Eigenpairs { values, vectors } = solve(products.view(), count)?;
            let vectors = scaler.combine_rows(features, rows, (vectors / values.sqrt()).view());
            Eigenpairs { values, vectors }
        } else {
            Eigenpairs::leading(scaler.column_products(features, rows)?.view(), count)?
        };
        if values.is_empty() {
            return Ok(Self {
                scaler,
                loadings: Array2::zeros((features.ncols(), 1)),
                variances: Array1::zeros(1),
            });
        }
        let variances = values / (rows.len() - 1) as f64;
        for (mut loading, variance) in loadings.columns_mut().into_iter().zip(&variances) {
            // A solver may return either sign.
            let sign = loading[argmax(loading.abs().view())].signum();
            loading *= if whiten { sign / variance.sqrt() } else { sign };
        }
        Ok(Self { scaler, loadings: loadings.as_standard_layout().into_owned(), variances })
    }

    pub(crate) fn project(&self, features: ArrayView2<f64>) -> Array2<f64> {
        self.scaler.project(features, self.loadings.view())
    }
}
