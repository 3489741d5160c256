use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use mscat::Provenance;
use mscat::cohort::{Cohort, Condition, Config, Kind, MediaSettings, Preset, Sampling, Study, Watcher};

use super::{PreparationOptions, TransformOptions};
use crate::note;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum PresetName {
    /// Blocks of equal size; summaries and roots of moments; a ridge classifier
    Default,
    /// Whole samples; log-l1; ten principal components of third-order moments; a decision tree
    Paper,
}

/// The options that have a meaning only for a cohort.
#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Cohort")]
pub struct SampleOptions {
    /// A whole recipe, which other options may change [default: default]
    #[arg(long)]
    preset: Option<PresetName>,
    /// The column to predict [default: label]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// The column of patients, or of other groups whose samples must share a fold; `none` if the samples are
    /// independent [default: patient, donor, speaker or the like]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// The column that names the samples [default: sample or the like]
    #[arg(long, value_name = "COLUMN")]
    sample: Option<String>,
    /// Keep only the rows of the sheet or obs that pass, such as timepoint=pre or 'age>=50'; may be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    filters: Vec<Condition>,
    /// Compare samples in blocks of this many cells, or `all` for whole samples [default: the smallest sample's
    /// size, at most 1000]
    #[arg(long, value_name = "COUNT", value_parser = sampling)]
    cells: Option<Sampling>,
    /// Condense each sample to fewer centroids than this, in place of blocks
    #[arg(long, value_name = "COUNT", conflicts_with = "cells")]
    condense: Option<usize>,
    /// Replace the markers by this many principal components, at most 1000; 0 for none [default: up to 20 if there are over 100]
    #[arg(long, value_name = "COUNT")]
    components: Option<usize>,
    /// A cloud or mesh that all samples share; each sample's file then holds signals on it, one row a point
    #[arg(long = "cloud", value_name = "FILE")]
    shared_cloud: Option<PathBuf>,
    /// Recordings, images: the averaging scale, in seconds or pixels [default: half the shortest length or side]
    #[arg(long, value_name = "SCALE", allow_negative_numbers = true)]
    invariance: Option<f64>,
    /// Recordings, images: wavelets an octave in each bank [default: 8,1 for recordings; 1,1 for images]
    #[arg(long, value_name = "Q1,Q2", value_delimiter = ',')]
    quality: Option<Vec<usize>>,
    /// Recordings, images: average over this many stretches of time, or cells along a side [default: 4]
    #[arg(long, value_name = "COUNT")]
    segments: Option<usize>,
}

fn sampling(text: &str) -> Result<Sampling, &'static str> {
    if text == "all" {
        Ok(Sampling::Whole)
    } else {
        text.parse().map(Sampling::Blocks).or(Err("give a count or `all`"))
    }
}

/// Everything that decides a cohort's features.
#[derive(Clone, clap::Args)]
pub struct CohortOptions {
    // This comes first, since the others take their values out of the matches.
    #[command(flatten)]
    for_points: GivenForPoints,
    #[command(flatten)]
    pub samples: SampleOptions,
    #[command(flatten)]
    pub preparation: PreparationOptions,
    #[command(flatten)]
    pub transform: TransformOptions,
}

/// An option for points that was given. A value that is also the default leaves no trace in a [`Config`].
#[derive(Clone)]
struct GivenForPoints(Option<String>);

impl FromArgMatches for GivenForPoints {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let options = TransformOptions::augment_args(PreparationOptions::augment_args(Command::new("")));
        let is_given = |id: &str| id != "seed" && matches.value_source(id) == Some(ValueSource::CommandLine);
        let given = options.get_arguments().find(|option| is_given(option.get_id().as_str()));
        Ok(Self(given.and_then(|option| option.get_long()).map(|name| format!("--{name}"))))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

impl Args for GivenForPoints {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

impl CohortOptions {
    pub fn resolve(&self) -> Result<Config> {
        if let Some(file) = self.transform.signal_file() {
            bail!(
                "--signals {}: a cohort takes coordinates, diracs:COUNT or shot:RADIUS; see --cloud",
                file.display()
            );
        }
        let own = self.samples.clone();
        let mut config =
            Config::from(if own.preset == Some(PresetName::Paper) { Preset::Paper } else { Preset::Default });
        config.transform = self.transform.resolve_over(config.transform.scattering)?;
        config.preparation = self.preparation.resolve()?;
        config.preparation.components = own.components;
        config.label = own.label.unwrap_or(config.label);
        config.sampling = own.cells.or(own.condense.map(Sampling::Condensed));
        Ok(Config {
            group: own.group,
            sample: own.sample,
            filters: own.filters,
            cloud: own.shared_cloud,
            media: MediaSettings { invariance: own.invariance, quality: own.quality, segments: own.segments },
            ..config
        })
    }

    /// Lists the samples, unless an option was given that they would ignore.
    pub fn read(&self, sheet: &Path, config: &Config) -> Result<Cohort> {
        let cohort = Cohort::read(sheet, config)?;
        if let Some(option) = &self.for_points.0
            && let kind @ (Kind::Recordings | Kind::Images) = cohort.kind()?
        {
            bail!("{option} does not apply to {}", kind.name());
        }
        Ok(cohort)
    }

    /// Every file that is read, none of which may be written.
    pub fn inputs<'a>(&'a self, cohort: &'a Cohort) -> impl Iterator<Item = &'a Path> {
        cohort.files().chain(self.samples.shared_cloud.as_deref()).chain(self.preparation.files())
    }
}

/// How the labels are cross-validated.
#[derive(clap::Args)]
#[command(next_help_heading = "Cross-validation")]
pub struct FoldOptions {
    /// Folds in a repeat; times --repeats, at most 10000 [default: 4]
    #[arg(long, value_name = "COUNT")]
    folds: Option<usize>,
    /// How often the groups are dealt into folds afresh; at most 1000 [default: 5]
    #[arg(long, value_name = "COUNT")]
    repeats: Option<usize>,
}

impl FoldOptions {
    pub fn over(&self, config: Config) -> Config {
        Config {
            folds: self.folds.unwrap_or(config.folds),
            repeats: self.repeats.unwrap_or(config.repeats),
            ..config
        }
    }
}

/// Settles a cohort's settings, and tells the user of them.
pub fn open_study<'a>(cohort: &Cohort, config: &Config, watcher: Watcher<'a>) -> Result<Study<'a>> {
    let study = Study::watched(cohort, config, watcher)?;
    if cohort.provenance() == Provenance::Simulated {
        note("data: simulated");
    }
    study.featuriser().settings().iter().for_each(|(name, value)| note(format_args!("{name}: {value}")));
    study.notes().iter().for_each(note);
    Ok(study)
}
