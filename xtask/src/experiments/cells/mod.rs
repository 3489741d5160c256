//! The paper's two cohorts of cells: melanoma and COVID-19.

mod cohorts;

use std::ops::ControlFlow;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use mscat::Results;
use mscat::cohort::{Cohort, Config, Findings, Preset, Progress, Sampling, Scale, Study};
use mscat_datasets::Simulation;
use mscat_report::cohort::{self as words, Report};

use super::Arguments;

const CENTROIDS: usize = 500;

/// What differs between the two experiments.
struct Protocol {
    simulation: Simulation,
    /// How the paper makes a cloud of a sample.
    sampling: Sampling,
    /// The published accuracies of scattering and of cluster proportions.
    published: [f64; 2],
    /// The cells that `--quick` leaves a simulated sample.
    quick_cells: usize,
    /// How to get the paper's own data.
    advice: &'static str,
}

pub fn melanoma(arguments: &Arguments) -> Result<Results> {
    let advice = "For the real cohort, run `cargo xtask fetch melanoma` and pass `--data data/melanoma`.";
    let (simulation, sampling) = (Simulation::melanoma(0), Sampling::Whole);
    run(arguments, Protocol { simulation, sampling, published: [0.82, 0.46], quick_cells: 150, advice })
}

pub fn covid(arguments: &Arguments) -> Result<Results> {
    let advice = "For a real cohort, pass `--data` a folder with a samples.csv.";
    let (simulation, sampling) = (Simulation::covid(0), Sampling::Condensed(CENTROIDS));
    run(arguments, Protocol { simulation, sampling, published: [0.48, 0.40], quick_cells: 600, advice })
}

fn run(arguments: &Arguments, protocol: Protocol) -> Result<Results> {
    let (mut ours, mut paper) = (Config::default(), Config::from(Preset::Paper));
    let (cohort, origin) = match &arguments.data {
        Some(folder) if cohorts::is_deposit(folder) => {
            // The deposit is transformed already, and its dsDNA is one of the paper's markers.
            ours.preparation.scale = Some(Scale::None);
            ours.preparation.markers = Some(mscat_datasets::melanoma::MARKERS.map(String::from).into());
            paper.preparation = ours.preparation.clone();
            (
                cohorts::deposit(folder)?,
                "The public melanoma deposit, which has fewer cells than the paper reports.".into(),
            )
        }
        Some(folder) => {
            let origin = format!("{}: not the paper's cohort, so this is no reproduction.", folder.display());
            (Cohort::read(folder, &ours)?, origin)
        }
        None => {
            ours.preparation.scale = Some(Scale::Log1p);
            let (cells, size) = match arguments.quick {
                true => (protocol.quick_cells, "cut short"),
                false => (usize::MAX, "of the real one's size"),
            };
            let origin = format!("A simulated cohort {size}. {}", protocol.advice);
            (cohorts::simulated(protocol.simulation.at_most(cells))?, origin)
        }
    };
    paper.sampling = Some(protocol.sampling);
    if arguments.quick {
        (ours.repeats, paper.repeats) = (1, 1);
    }

    let bar =
        ProgressBar::new(0).with_style(ProgressStyle::with_template("{msg} {wide_bar} about {eta} left")?);
    let watcher = |Progress { stage, done, total }| {
        if done == 0 {
            bar.reset();
        }
        bar.set_message(format!("{stage:?}"));
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        ControlFlow::Continue(())
    };
    let study = Study::watched(&cohort, &ours, &watcher)?;
    let ours = study.evaluate_beside(&["marker_summary"])?;
    // The same samples give the same folds.
    let paper =
        Study::watched(study.cohort(), &paper, &watcher)?.evaluate_beside(&["cluster_proportions"])?;
    bar.finish_and_clear();

    let mut published = paper.rows.clone();
    published.iter_mut().zip(protocol.published).for_each(|(row, figure)| row.paper = Some(figure));
    let mut description = vec![
        origin,
        Report::new(&ours).description(),
        format!("paper, cluster_proportions: {}.", treatment(&paper)),
        format!("the other rows: {}.", treatment(&ours)),
    ];
    let warnings = ours.notes.iter().chain(&paper.notes).filter(|note| note.is_warning());
    description.extend(warnings.map(words::note));
    description.push(Report::new(&ours).verdict());
    let clusters = published.split_off(1);
    let rows = [published, ours.rows, clusters].concat();
    Ok(Results { data: ours.data, description: description.join("\n"), rows })
}

fn treatment(findings: &Findings) -> String {
    let settings = words::settings(&findings.featurisers[0]);
    let sampling = settings.iter().filter(|(name, _)| *name == "sampling").map(|(_, value)| value.as_str());
    format!(
        "{} markers, transform {}, {}",
        findings.markers.len(),
        findings.transform,
        sampling.collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use clap::Parser;
    use mscat::formats::CsvWriter;
    use mscat_datasets::melanoma::{CELLS, LABELS, MARKERS, PATIENTS};

    use super::*;

    #[test]
    fn the_deposits_layout_is_taken_as_it_stands() {
        let folder = tempfile::tempdir().unwrap();
        let create =
            |name, header: &[&str]| CsvWriter::new(File::create(folder.path().join(name)).unwrap(), header);
        let mut cells = create(CELLS, &[&["id"], &MARKERS[..]].concat()).unwrap();
        let mut patients = create(PATIENTS, &["id", "response_binary"]).unwrap();
        for sample in Simulation::melanoma(0).at_most(20).samples() {
            patients
                .text_row(&[sample.name.as_str(), if sample.label == LABELS[1] { "1" } else { "0" }])
                .unwrap();
            sample
                .cells
                .outer_iter()
                .for_each(|cell| cells.row(&[&sample.name], &cell / cell.sum()).unwrap());
        }
        let line = ["xtask", "experiment", "melanoma", "--quick", "--data", folder.path().to_str().unwrap()];
        let crate::Task::Experiment(arguments) = crate::Task::parse_from(line) else { unreachable!() };
        let results = melanoma(&arguments).unwrap();
        assert_eq!(results.description.matches("29 markers, transform none").count(), 2);
        let rows: Vec<_> = results.rows.iter().map(|row| (row.name.as_str(), row.paper)).collect();
        assert_eq!(
            rows[..4],
            [("paper", Some(0.82)), ("combined", None), ("scattering", None), ("marker_summary", None)]
        );
        assert_eq!(rows.last(), Some(&("cluster_proportions", Some(0.46))));
    }
}
