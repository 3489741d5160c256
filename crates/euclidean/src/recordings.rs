//! Rows of features for recordings of unequal length.

use mscat_progress::{Meter, Stage, Watchable, in_parallel, watched};
use ndarray::{Array2, ArrayD, aview1};

use crate::error::{Error, Result};
use crate::network::Network;
use crate::real::Real;
use crate::settings::{FeatureSettings, Filters, SeriesSettings};

/// One comparable row of features for each of several recordings, of one rate but of any lengths.
///
/// If the lengths differ, the invariance scale and the number of segments must be given.
pub fn recording_rows<'a, T: Real, R: AsRef<[T]> + Sync, L: AsRef<[R]> + ?Sized + 'a>(
    recordings: impl Watchable<&'a L>,
    settings: &SeriesSettings,
    features: &FeatureSettings,
) -> Result<Array2<T>> {
    let (recordings, watcher) = recordings.split();
    let recordings: &[R] = recordings.as_ref();
    settings.check()?;
    features.validate()?;
    let Some(first) = recordings.first() else { return Ok(Array2::zeros((0, 0))) };
    if lengths_differ(recordings) && settings.invariance.is_none() && settings.filters == Filters::Morlet {
        return Err(Error::UnequalLengths { setting: "the invariance scale" });
    }
    let network = Network::series(first.as_ref().len(), settings).map_err(|cause| in_recording(0, cause))?;
    network.recording_rows(watched(recordings, watcher), features)
}

impl<T: Real> Network<T> {
    /// One row of features for each recording, by this network [`resized`](Self::resized) to its length.
    ///
    /// If the lengths differ, the number of segments must be given.
    pub fn recording_rows<'a, R: AsRef<[T]> + Sync, L: AsRef<[R]> + ?Sized + 'a>(
        &self,
        recordings: impl Watchable<&'a L>,
        features: &FeatureSettings,
    ) -> Result<Array2<T>> {
        let (recordings, watcher) = recordings.split();
        let recordings: &[R] = recordings.as_ref();
        features.validate()?;
        if lengths_differ(recordings) && features.segments.is_none() {
            return Err(Error::UnequalLengths { setting: "the number of segments" });
        }
        let meter = Meter::start(watcher, Stage::Scattering, recordings.len())?;
        let row = |recording: &[T]| {
            let network = self.resized(&[recording.len()])?;
            let row = network.features(watched(&aview1(recording), &meter.within()), features)?;
            meter.advance(1)?;
            Ok(row)
        };
        let numbered: Vec<(usize, &R)> = recordings.iter().enumerate().collect();
        let rows = in_parallel(&numbered, |&(index, recording)| {
            row(recording.as_ref()).map_err(|cause| in_recording(index, cause))
        })?;
        let shape = (rows.len(), rows.first().map_or(0, ArrayD::len));
        let values: Vec<_> = rows.iter().map(|row| row.as_slice().expect("the layout is standard")).collect();
        Ok(Array2::from_shape_vec(shape, values.concat()).expect("the rows are equally long"))
    }
}

fn lengths_differ<T>(recordings: &[impl AsRef<[T]>]) -> bool {
    recordings.windows(2).any(|pair| pair[0].as_ref().len() != pair[1].as_ref().len())
}

fn in_recording(index: usize, cause: Error) -> Error {
    match cause {
        Error::Cancelled => cause,
        cause => Error::Recording { index, cause: Box::new(cause) },
    }
}
