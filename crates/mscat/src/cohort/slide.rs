//! One slide of tissue on its own.

use mscat_cells::{Preparation, Reading};
use mscat_progress::{Watcher, watched};
use mscat_tissue::Spatial;
use ndarray::Array2;

use super::config::Config;
use super::error::{Error, Result};
use super::evaluate::Niches;
use super::featurise::{PointFeaturiser, ring_names};
use super::input::{Cohort, Sample};
use super::inspect::inspect;
use super::note::Note;

/// The cells of one file or matrix, with their positions. They are read as those of a cohort are, and may lie in
/// several images.
pub struct Slide {
    sample: Sample,
    points: PointFeaturiser,
    spatial: Spatial,
    reading: Reading,
    notes: Vec<Note>,
}

impl Slide {
    /// Reads a sample, and settles its markers, their transform and the distances.
    pub fn read(sample: Sample, preparation: &Preparation, watcher: Watcher<'_>) -> Result<Self> {
        let config = Config { preparation: preparation.clone(), ..Config::default() };
        let inspected = inspect(&Cohort::new([sample.clone()])?, &config, watcher)?;
        let featuriser = inspected.tubes[0].featuriser.without_technical_channels();
        let settled = featuriser.points().cloned().zip(featuriser.spatial().cloned());
        let (points, spatial) = settled
            .ok_or(Error::Nothing("positions beside markers or cell types; name them with `positions`"))?;
        let reading = points.panel.read(&sample.source).map_err(|error| sample.blame(error))?;
        Ok(Self { sample, points, spatial, reading, notes: inspected.notes })
    }

    /// The sample's name.
    pub fn name(&self) -> &str {
        &self.sample.name
    }

    /// The settled settings.
    pub fn featuriser(&self) -> &PointFeaturiser {
        &self.points
    }

    /// What was chosen and what was left out.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The spatial features of the whole slide, as [`PointFeaturiser::spatial_names`] names them.
    pub fn features(&self, watcher: Watcher<'_>) -> Result<Vec<f64>> {
        Ok(self.spatial.features(watched(self.points.locate(&self.reading)?.tissue(), watcher))?)
    }

    /// The name of each column of [`Self::neighbourhoods`], such as `CD8|r=20.0`.
    pub fn neighbourhood_names(&self) -> Vec<String> {
        let rings = ring_names(&self.spatial);
        let each = |signal: &String| rings.iter().map(|ring| format!("{signal}|{ring}")).collect::<Vec<_>>();
        self.points.spatial_signals().iter().flat_map(each).collect()
    }

    /// The share of each type, and the mean of each marker, around each cell out to each distance.
    ///
    /// There is one row for each row of the source. That of a cell which was left out is NaN.
    pub fn neighbourhoods(&self, watcher: Watcher<'_>) -> Result<Array2<f32>> {
        let means =
            self.spatial.neighbourhoods(watched(self.points.locate(&self.reading)?.tissue(), watcher))?;
        let (cells, signals, rings) = means.dim();
        let means = means.into_shape_with_order((cells, signals * rings)).expect("the layout is standard");
        if cells == self.reading.file_rows {
            return Ok(means);
        }
        let mut all = Array2::from_elem((self.reading.file_rows, means.ncols()), f32::NAN);
        self.reading
            .rows
            .iter()
            .zip(means.outer_iter())
            .for_each(|(&row, cell)| all.row_mut(row).assign(&cell));
        Ok(all)
    }

    /// The kinds of neighbourhood, and for each row of the source its place among them, unless it was left out.
    pub fn niches(&self, watcher: Watcher<'_>) -> Result<(Niches, Vec<Option<usize>>)> {
        let niches = Niches::of_samples(&self.points, &self.spatial, &[&self.sample], watcher)?;
        let own = niches.assign(self.points.locate(&self.reading)?.tissue(), watcher)?;
        let mut all = vec![None; self.reading.file_rows];
        self.reading.rows.iter().zip(own).for_each(|(&row, niche)| all[row] = Some(niche));
        Ok((niches, all))
    }
}
