//! What a configuration leaves open, settled from the surveys. Nothing here sees a label.

use mscat_formats::Format;

use super::Note;
use super::survey::Survey;
use crate::Method;
use crate::cohort::config::FEWEST_POINTS;
use crate::cohort::input::names;
use crate::cohort::{
    Compensation, Config, Domain, Error, Panel, PointFeaturiser, Preparation, Preset, Result, Sample,
    Sampling, Scale, listed,
};
use crate::quantile::quantile;

const LARGEST_BLOCK: usize = 1000;
/// No logarithm or arcsinh of a measurement reaches this, and a raw measurement passes it.
const TRANSFORMED_PEAK: f64 = 16.0;
/// The clouds that a method's estimates are the median of.
const ESTIMATED_ON: usize = 5;

/// The samples and what was seen of them, in one order.
pub struct Surveyed<'a> {
    pub samples: &'a [Sample],
    pub surveys: &'a [Survey],
}

impl Surveyed<'_> {
    fn all(&self, holds: impl Fn(&Survey) -> bool) -> bool {
        self.surveys.iter().all(holds)
    }

    fn names_where(&self, holds: impl Fn(&Survey) -> bool) -> String {
        let pairs = self.samples.iter().zip(self.surveys);
        listed(pairs.filter(|(_, survey)| holds(survey)).map(|(sample, _)| &sample.name))
    }

    pub fn domain(&self, config: &Config) -> Result<Domain> {
        if let Some(path) = &config.cloud {
            return Ok(Domain::Shared(Preparation::default().read(&path.clone().into())?.0));
        }
        // A Laplacian tends to the surface's own as points are added, so a shape's size does not show as a walk's does.
        let is_surface = match config.transform.method {
            Method::Markov { .. } => false,
            Method::Spectral { .. } => self.all(|survey| survey.format == Some(Format::Shape)),
            Method::Mesh { .. } => true,
        };
        Ok(match config.sampling {
            Some(Sampling::Blocks(size)) => Domain::Blocks(size),
            Some(Sampling::Condensed(below)) => Domain::Condensed(below),
            Some(Sampling::Whole) => Domain::Whole,
            None if is_surface || config.preset == Preset::Paper => Domain::Whole,
            None => Domain::Blocks(self.block_size()),
        })
    }

    /// The size of the smallest sample that is not tiny. The lower quartile is the yardstick, since a whole class
    /// may be smaller than the other.
    fn block_size(&self) -> usize {
        let sizes = || self.surveys.iter().map(|survey| survey.points);
        let usual = (quantile(sizes().map(|size| size as f64), 0.25) as usize).min(LARGEST_BLOCK);
        let smallest = sizes().filter(|&size| size >= (usual / 2).max(FEWEST_POINTS)).min();
        smallest.unwrap_or(FEWEST_POINTS).min(LARGEST_BLOCK)
    }

    pub fn scale(&self, panel: &Panel, config: &Config, notes: &mut Vec<Note>) -> Result<Scale> {
        if let Some(scale) = &config.preparation.scale {
            return Ok(scale.clone());
        }
        let is_positive = self.all(|survey| survey.values.negative_share == 0.0);
        let are_cells = config.cloud.is_none() && self.all(|survey| survey.format != Some(Format::Shape));
        if config.preset == Preset::Paper && are_cells {
            if self.all(|survey| !survey.values.has_free_rows) {
                notes.push(Note::choice("every row sums to 1 already, so log-l1 is not applied again"));
                return Ok(Scale::None);
            } else if is_positive {
                return Ok(Scale::LogL1);
            }
            notes.push(Note::warning("The paper's log-l1 was not applied, since some values are negative."));
        }
        let is_raw = |survey: &Survey| survey.values.peak > TRANSFORMED_PEAK;
        if panel.is_learnt() && is_positive && self.all(|survey| !survey.values.has_fractions) {
            return Ok(Scale::LogDepth);
        } else if self.all(|survey| survey.format != Some(Format::Fcs)) {
            let has_long_tail = |survey: &Survey| survey.values.peak > 20.0 * TRANSFORMED_PEAK;
            notes.extend((are_cells && self.all(has_long_tail)).then(|| {
                Note::warning("The values are large and were not transformed. Raw counts or intensities need --transform.")
            }));
            return Ok(Scale::None);
        }
        let ask =
            |question: String| Err(Error::Ambiguous { question, option: "--transform, such as arcsinh:5" });
        let channels = || panel.markers.iter().map(|marker| marker.channel());
        if self.all(|survey| !is_raw(survey) && survey.values.scatter_peak <= TRANSFORMED_PEAK) {
            notes.push(Note::choice("every value is small, so the files are taken as transformed already"));
            Ok(Scale::None)
        } else if !self.all(is_raw) && !channels().all(names::is_scatter) {
            ask(format!(
                "some values look raw, but those of {} look transformed",
                self.names_where(|s| !is_raw(s))
            ))
        } else if channels().any(names::is_metal) {
            Ok(Scale::arcsinh(5.0))
        } else if channels().any(names::is_optical) {
            Ok(Scale::arcsinh(150.0))
        } else {
            ask("the channels' names show neither mass cytometry (cofactor 5) nor fluorescence (150)".into())
        }
    }

    pub fn settle_channels(&self, panel: &mut Panel) -> Result<()> {
        let is_so_for_all = |&state: &bool| self.all(|survey| (survey.compensates == Some(true)) == state);
        let is_open = panel.compensation == Compensation::Auto;
        panel.compensated = [true, false].into_iter().find(is_so_for_all).filter(|_| is_open);
        panel.labels_agree = self.all(|survey| survey.relabelled.is_none());
        panel.compensation = self.compensation(panel)?;
        Ok(())
    }

    fn compensation(&self, panel: &Panel) -> Result<Compensation> {
        let changes = |survey: &Survey| survey.compensates == Some(true);
        let option = "--compensate own, none, or a matrix file";
        if panel.compensation != Compensation::Auto {
            Ok(panel.compensation.clone())
        } else if self.all(|survey| survey.compensates.is_none()) {
            Ok(Compensation::None)
        } else if self.all(|survey| !changes(survey)) {
            Ok(Compensation::Own)
        } else if !self.all(|survey| survey.compensates.is_some()) {
            let lacking = self.names_where(|survey| survey.compensates.is_none());
            Err(Error::Ambiguous {
                question: format!("some files have a spillover matrix, but not {lacking}"),
                option,
            })
        } else if self.all(|survey| survey.values.peak <= TRANSFORMED_PEAK) {
            let question =
                "the files have a spillover matrix, but their values look transformed already".into();
            Err(Error::Ambiguous { question, option })
        } else {
            Ok(Compensation::Own)
        }
    }

    /// Where the files' columns disagree.
    pub fn mismatches(&self, config: &Config) -> Vec<Note> {
        let mut notes = Vec::new();
        let spare = self.surveys.iter().find_map(|survey| survey.spare.as_ref());
        if let Some(spare) = spare.filter(|_| config.preparation.markers.is_none()) {
            notes.push(Note::warning(format!(
                "Columns that the first sample lacks, such as {spare}, are not used. They are in {}.",
                self.names_where(|survey| survey.spare.is_some()),
            )));
        }
        if let Some(example) = self.surveys.iter().find_map(|survey| survey.relabelled.as_ref()) {
            notes.push(Note::warning(format!(
                "In {}, a marker has another label and was matched by its detector: {example}. Check that it is the \
                 same antibody, or leave it out with --markers.",
                self.names_where(|survey| survey.relabelled.is_some()),
            )));
        }
        notes
    }

    /// The method with its estimates fixed for the whole cohort.
    pub fn method(&self, featuriser: &PointFeaturiser) -> Result<Method> {
        let method = featuriser.transform.method;
        if method.spectrum().is_none() {
            return Ok(method);
        }
        let count = if let Domain::Shared(_) = featuriser.domain { 1 } else { ESTIMATED_ON };
        let cloud = |sample: &Sample| {
            let cloud =
                featuriser.panel.points(&sample.source).and_then(|points| featuriser.first_cloud(points));
            cloud.map_err(|error| sample.blame(error))
        };
        let spread = self.samples.iter().step_by(self.samples.len().div_ceil(count));
        let clouds = spread.map(cloud).collect::<Result<Vec<_>>>()?;
        let clouds: Vec<_> = clouds.iter().map(|points| points.cloud()).collect();
        Ok(method.settled_on(&clouds, featuriser.transform.scattering.tolerance)?)
    }
}
