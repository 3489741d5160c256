//! Rows of features for recordings of unequal length.

use ndarray::{Array2, ArrayD, aview1};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::network::Network;
use crate::real::Real;
use crate::settings::{FeatureSettings, Filters, SeriesSettings};

/// One comparable row of features for each of several recordings, of one rate but of any lengths.
///
/// If the lengths differ, the invariance scale and the number of segments must be given.
pub fn recording_rows<T: Real>(
    recordings: &[impl AsRef<[T]> + Sync],
    settings: &SeriesSettings,
    features: &FeatureSettings,
) -> Result<Array2<T>> {
    settings.check()?;
    features.validate()?;
    let Some(first) = recordings.first() else { return Ok(Array2::zeros((0, 0))) };
    if lengths_differ(recordings) && settings.invariance.is_none() && settings.filters == Filters::Morlet {
        return Err(Error::UnequalLengths { setting: "the invariance scale" });
    }
    let network = Network::series(first.as_ref().len(), settings).map_err(|cause| blame(0, cause))?;
    network.recording_rows(recordings, features)
}

impl<T: Real> Network<T> {
    /// One row of features for each recording, by this network [`resized`](Self::resized) to its length.
    ///
    /// If the lengths differ, the number of segments must be given.
    pub fn recording_rows(
        &self,
        recordings: &[impl AsRef<[T]> + Sync],
        features: &FeatureSettings,
    ) -> Result<Array2<T>> {
        features.validate()?;
        if lengths_differ(recordings) && features.segments.is_none() {
            return Err(Error::UnequalLengths { setting: "the number of segments" });
        }
        let row = |recording: &[T]| {
            self.check_not_stopped()?;
            self.resized(&[recording.len()])?.features(&aview1(recording), features)
        };
        let rows: Vec<_> = recordings.par_iter().map(|recording| row(recording.as_ref())).collect();
        self.check_not_stopped()?;
        let blamed =
            rows.into_iter().enumerate().map(|(index, row)| row.map_err(|cause| blame(index, cause)));
        let rows: Vec<_> = blamed.collect::<Result<_>>()?;
        let shape = (rows.len(), rows.first().map_or(0, ArrayD::len));
        let values: Vec<_> = rows.iter().map(|row| row.as_slice().expect("the layout is standard")).collect();
        Ok(Array2::from_shape_vec(shape, values.concat()).expect("the rows are equally long"))
    }
}

fn lengths_differ<T>(recordings: &[impl AsRef<[T]>]) -> bool {
    recordings.windows(2).any(|pair| pair[0].as_ref().len() != pair[1].as_ref().len())
}

fn blame(index: usize, cause: Error) -> Error {
    Error::Recording { index, cause: Box::new(cause) }
}
