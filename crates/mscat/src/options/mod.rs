//! What a user asks for, as the command line and Python both say it, and the settings that it stands for.
//!
//! [`Options`] is one flat list of optional values: its groups show only as headings in the command's help. An
//! option that the method or kind of sample would ignore is refused. Messages write options in backticks, and a
//! [`Spelling`] turns those into a front end's own words.
//!
//! ```
//! use mscat::options::{Options, Spelling};
//!
//! let options: Options = serde_json::from_str(r#"{"method": "spectral", "eigenpairs": 40, "label": "response"}"#)?;
//! assert_eq!(options.config()?.label, "response");
//!
//! let options: Options = serde_json::from_str(r#"{"eigenpairs": 40}"#)?;
//! let message = Spelling::Command.error(&options.config().unwrap_err());
//! assert_eq!(message, "--eigenpairs does not apply to --method markov; it is for --method spectral or --method mesh");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cells;
mod cohort;
mod error;
mod graph;
mod input;
mod media;
mod method;
mod new_samples;
mod scattering;
mod spelling;
#[cfg(test)]
mod tests;
mod values;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::cohort::{FoldOptions, OutcomeOptions, SampleOptions};
pub use self::media::{FilterFamily, MediaOptions};
pub use cells::{CellOptions, TextOptions};
pub use error::{Error, Result};
pub use graph::GraphOptions;
pub use input::Input;
pub use method::{MethodName, MethodOptions};
pub use new_samples::NewSampleOptions;
pub use scattering::ScatteringOptions;
pub use spelling::Spelling;
pub use values::{CellCount, Names};

use crate::Transform;
use crate::cohort::{Cohort, Config, Kind, Preset};
use crate::scatter::Scattering;
use values::given;

/// The options of a cohort that only recordings and images have.
const FOR_MEDIA: [&str; 7] =
    ["invariance", "quality", "segments", "sample_rate", "window", "columns", "axes"];
/// Those that only points have, besides the groups on cells, the method and the scattering.
const FOR_POINTS: [&str; 5] = ["cells", "blocks", "condense", "components", "cloud"];

/// Every option for clouds and cohorts. What is not given keeps its default, or is settled from the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "each group's type describes it")]
pub struct Options {
    #[serde(flatten)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub outcome: OutcomeOptions,
    #[serde(flatten)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub samples: SampleOptions,
    #[serde(flatten)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub folds: FoldOptions,
    #[serde(flatten)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub cells: CellOptions,
    #[serde(flatten)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub text: TextOptions,
    #[serde(flatten)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub scattering: ScatteringOptions,
    #[serde(flatten)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub method: MethodOptions,
    #[serde(flatten)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub graph: GraphOptions,
}

impl Options {
    /// The transform of one cloud. An option that only a cohort has is an error.
    pub fn transform(&self) -> Result<Transform> {
        let for_cohorts = [given(&self.outcome), given(&self.samples), given(&self.folds)].concat();
        Error::refuse(for_cohorts, "one cloud; it is for a `cohort`")?;
        self.scattering.transform(&self.method)
    }

    /// The scattering on a graph that the caller has built, which leaves no method to choose.
    pub fn transform_on_graph(&self) -> Result<Transform> {
        let mut unused = given(&self.method);
        unused.retain(|option| option != "method" || self.method.method != Some(MethodName::Markov));
        Error::refuse(unused, "an adjacency matrix, which is walked on as it is")?;
        self.transform()
    }

    /// The configuration of a cohort. This reads the files that options name, but no sample.
    pub fn config(&self) -> Result<Config> {
        if let Some(file) = self.scattering.signal_file() {
            let cause = format!(
                "a cohort takes {}, not the file {}; see `cloud` and `graph`",
                crate::SignalFamily::SPELLINGS,
                file.display()
            );
            return Err(Error::value("signals", cause));
        }
        let mut config = Config::from(self.samples.preset.unwrap_or_default());
        let defaults: Scattering = config.transform.scattering.clone();
        config.graph = self.graph.source(&self.method)?;
        config.shapes.use_faces = self.method == MethodOptions::default();
        config.shapes.ignore_placement = self.scattering.signals.is_none();
        config.transform = self.scattering.transform_over(defaults, &self.method)?;
        config.preparation = self.cells.preparation(&self.text)?;
        self.samples.apply(&mut config)?;
        self.outcome.apply(&mut config)?;
        self.folds.apply(&mut config);
        config.validate()?;
        Ok(config)
    }

    /// Lists a cohort's samples, with the configuration for them.
    pub fn read(&self, input: Input) -> Result<(Cohort, Config)> {
        self.read_by(input, |path, config| Cohort::read(path, config))
    }

    /// As [`Self::read`], but a file may also hold a single sample.
    pub fn read_any(&self, input: Input) -> Result<(Cohort, Config)> {
        self.read_by(input, |path, config| Cohort::read_any(path, config))
    }

    fn read_by(
        &self,
        input: Input,
        read_file: fn(&Path, &Config) -> crate::cohort::Result<Cohort>,
    ) -> Result<(Cohort, Config)> {
        let config = self.config()?;
        let cohort = match input {
            Input::File(path) => read_file(&path, &config)?,
            Input::Cells(source) => Cohort::from_cells(source, &config)?,
            Input::List(_) if config.sheet.is_some() => return Err(input::no_sheet()),
            Input::List(samples) => Cohort::from_list(samples, &config)?,
        };
        self.check_suits(cohort.kind(&config)?)?;
        Ok((cohort, config))
    }

    /// Refuses an option that the cohort's kind of sample would ignore, even one that repeats a default.
    fn check_suits(&self, kind: Kind) -> Result<()> {
        let mut unused = given(&self.samples);
        if matches!(kind, Kind::Recordings | Kind::Images) {
            let is_paper = self.samples.preset == Some(Preset::Paper);
            unused.retain(|option| FOR_POINTS.contains(&option.as_str()) || (option == "preset" && is_paper));
            unused.extend([given(&self.cells), given(&self.scattering), given(&self.method)].concat());
            unused.retain(|option| option != "seed");
        } else {
            unused.retain(|option| FOR_MEDIA.contains(&option.as_str()));
        }
        Error::refuse(unused, kind.name())
    }

    /// The files that the options may name, which no output may replace.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let of_samples = [&self.samples.sheet, &self.samples.cloud, &self.graph.graph]
            .into_iter()
            .flat_map(Option::as_deref);
        of_samples.chain(self.cells.files()).chain(self.scattering.signal_file())
    }
}
