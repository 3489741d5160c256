//! Cohorts that come as a list of samples.

use mscat_cells::{Condition, find_name};

use super::{Cohort, Filtering, Sample};
use crate::cohort::config::Config;
use crate::cohort::error::Result;

impl Cohort {
    /// As [`Self::new`], under the configuration's filters. One on a column that no annotation has keeps cells.
    pub fn from_list(samples: Vec<Sample>, config: &Config) -> Result<Self> {
        config.validate()?;
        Self::new(samples)?.filtered(&config.filters, Filtering::Strict)
    }

    /// As [`Self::from_list`] for samples to predict, of which there may be none, or one twice.
    pub(crate) fn from_new_list(samples: Vec<Sample>, filters: &[Condition]) -> Result<Self> {
        Self { samples, listed: Vec::new(), dropped: 0, declared: None }.filtered(filters, Filtering::Lenient)
    }

    pub(super) fn filtered(self, filters: &[Condition], filtering: Filtering) -> Result<Self> {
        if filters.is_empty() {
            return Ok(self);
        }
        let columns = self.columns();
        let column_of = |filter: &Condition| find_name(&columns, &filter.column, "where").ok();
        let (of_rows, of_cells): (Vec<_>, Vec<_>) =
            filters.iter().cloned().partition(|filter| column_of(filter).is_some());
        let tested: Vec<&str> = of_rows.iter().filter_map(column_of).collect();
        let mut kept = Vec::new();
        filtering.apply(&of_rows, |filter| {
            for sample in &self.samples {
                if filter.admits(|condition| sample.annotation(tested[condition]))? {
                    kept.push(Sample {
                        source: sample.source.clone().filtered(of_cells.clone()),
                        ..sample.clone()
                    });
                }
            }
            Ok(())
        })?;
        let dropped = self.samples.len() - kept.len();
        Self::remaining(kept, dropped)
    }
}
