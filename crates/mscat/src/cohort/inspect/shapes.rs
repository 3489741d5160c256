//! The defaults for a cohort of shapes.

use mscat_cells::Inspection;

use crate::cohort::config::{Config, Sampling};
use crate::cohort::note::Note;
use crate::cohort::preset::Preset;
use crate::{Method, SignalFamily, Spectrum, Transform};

/// The configured transform or, for shapes, one that uses their faces and cannot see how they were placed.
pub fn transform(inspection: &Inspection, config: &Config, notes: &mut Vec<Note>) -> Transform {
    let mut transform = config.transform.clone();
    let filled = || inspection.samples.iter().filter(|stats| !stats.is_empty);
    let meshes = filled().filter(|stats| stats.has_faces).count();
    let dimensions = inspection.panel.markers.len();
    let are_shapes = (inspection.are_shapes || meshes > 0)
        && (2..=3).contains(&dimensions)
        && inspection.panel.components == 0;
    if !are_shapes || config.shares_a_domain() || config.preset == Preset::Paper {
        return transform;
    }
    let keeps_every_point =
        matches!(config.sampling, None | Some(Sampling::Whole)) && config.preparation.gates.is_empty();
    if config.shapes.use_faces
        && transform.method == Method::default()
        && keeps_every_point
        && dimensions == 3
    {
        match filled().count() - meshes {
            0 => transform.method = Method::Mesh { spectrum: Spectrum::default() },
            without_faces if meshes > 0 => notes.push(Note::FacesUnused { without_faces }),
            _ => {}
        }
    }
    if config.shapes.ignore_placement && transform.signals == SignalFamily::Coordinates {
        // Heat kernel signatures are made of a Laplacian's eigenvectors.
        transform.signals =
            if transform.method.spectrum().is_some() { SignalFamily::Shape } else { SignalFamily::Extrinsic };
    }
    if transform.signals == SignalFamily::Coordinates {
        notes.push(Note::SeesPlacement);
    }
    transform
}
