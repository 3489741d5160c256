//! One slide of tissue.

use mscat::Options;
use mscat::cohort::{Sample, Slide};
use mscat_report::Table;
use mscat_report::cohort::niches;
use pyo3::prelude::*;

use crate::arrays::Owned;
use crate::failure::Failure;
use crate::pool::run;
use crate::samples::source_of;
use crate::settings::{Json, Keywords};
use crate::words::warnings;

/// Each cell's neighbourhoods, their names, each cell's niche or -1, the table of niches, and warnings.
type Neighbourhoods = (Owned<f32>, Vec<String>, Owned<i64>, Json<Table>, Vec<String>);

#[pyfunction]
pub fn neighbourhoods(
    py: Python<'_>,
    input: &Bound<'_, PyAny>,
    options: Keywords<Options>,
) -> PyResult<Neighbourhoods> {
    let preparation = options.0.cells.preparation(&options.0.text).map_err(Failure::from)?;
    let sample = Sample::new("the slide", source_of(input, &preparation.matrix)?);
    run(py, |watcher| {
        let slide = Slide::read(sample, &preparation, watcher)?;
        let (kinds, members) = slide.niches(watcher)?;
        let members: Vec<i64> = members.iter().map(|niche| niche.map_or(-1, |niche| niche as i64)).collect();
        let values = slide.neighbourhoods(watcher)?;
        Ok((
            values.into(),
            slide.neighbourhood_names(),
            members.into(),
            Json(niches(&kinds)),
            warnings(slide.notes()),
        ))
    })
}
