//! The settled settings, each by name.

use mscat::cells::listed;
use mscat::cohort::{Compensation, Domain, Featuriser, Matrix, MediaFeaturiser, PointFeaturiser};
use mscat::media::MediaTransform;
use serde::Serialize;
use serde_json::Value;

use crate::prose::in_prose;

use crate::prose::significant;

/// Every setting of a featuriser by name, for people to read.
pub fn settings(featuriser: &Featuriser) -> Vec<(&'static str, String)> {
    match featuriser {
        Featuriser::Points(points) => of_points(points),
        Featuriser::Media(media) => of_media(media),
    }
}

/// The settings of a cohort's tubes. One that an earlier tube has is not said again.
pub fn of_all<'a>(featurisers: impl IntoIterator<Item = &'a Featuriser>) -> Vec<(&'static str, String)> {
    let mut all = Vec::new();
    for setting in featurisers.into_iter().flat_map(settings) {
        if !all.contains(&setting) {
            all.push(setting);
        }
    }
    all
}

fn of_points(points: &PointFeaturiser) -> Vec<(&'static str, String)> {
    let PointFeaturiser { panel, reduction, domain, most_points, most_blocks, transform, .. } = points;
    let counted =
        |names: Vec<String>| (!names.is_empty()).then(|| format!("{} ({})", names.len(), listed(names)));
    let markers: Vec<String> = panel.markers.iter().map(ToString::to_string).collect();
    // Nobody reads a list of genes.
    let markers = match reduction {
        Some(_) => Some(format!("{} ({})", markers.len(), in_prose(&markers))),
        None => counted(markers),
    };
    let compensation = match &panel.compensation {
        Compensation::Auto | Compensation::Own => "by each file's own spillover matrix".to_owned(),
        Compensation::None => "none".to_owned(),
        Compensation::Matrix { channels, .. } => format!("by the given matrix of {}", listed(channels)),
    };
    let components = reduction.as_ref().map(|reduction| {
        format!("{} of the {} most variable markers", reduction.components(), reduction.genes())
    });
    let sampling = match domain {
        Domain::Blocks(size) => {
            let most = most_blocks.map_or(String::new(), |most| format!(" (at most {most} per sample)"));
            format!("random blocks of {size} points, averaged{most}")
        }
        Domain::Whole => "each sample whole".to_owned(),
        Domain::Condensed(below) => format!("each sample condensed to under {below} centroids"),
        Domain::Shared(cloud) => format!("signals on one cloud of {} points", cloud.values.nrows()),
        Domain::Graph(graph) => format!("signals on one graph of {}", super::graph::graph_summary(graph)),
    };
    let diffusion =
        if let Domain::Graph(_) = domain { "the lazy walk".into() } else { spelt(&transform.method) };
    // A table of cell types alone has nothing to transform or scatter.
    let on_markers = |value: String| (!panel.markers.is_empty()).then_some(value);
    let settings = [
        ("matrix", (panel.matrix != Matrix::X).then(|| spelt(&panel.matrix))),
        ("markers", markers),
        ("cell types", counted(panel.cell_types.clone())),
        ("compensation", on_markers(compensation)),
        ("gates", (!panel.gates.is_empty()).then(|| listed(panel.gates.iter().map(ToString::to_string)))),
        ("transform", on_markers(panel.scale.to_string())),
        ("components", components),
        ("sampling", on_markers(sampling)),
        ("points used", most_points.map(|most| format!("{most} of each sample"))),
        ("diffusion", on_markers(diffusion)),
        ("signals", on_markers(spelt(&transform.signals))),
        ("scattering", on_markers(spelt(&transform.scattering))),
        ("positions", points.spatial.as_ref().map(|_| listed(&panel.positions))),
        (
            "distances",
            points
                .spatial
                .as_ref()
                .map(|spatial| listed(spatial.scales().distances().iter().map(|&at| significant(at, 3)))),
        ),
        (
            "window",
            points
                .spatial
                .as_ref()
                .and_then(|spatial| Some(format!("radius {}", significant(spatial.window()?, 3)))),
        ),
        ("seed", Some(transform.seed.to_string())),
    ];
    settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

fn of_media(MediaFeaturiser(media): &MediaFeaturiser) -> Vec<(&'static str, String)> {
    let MediaTransform { domain, features, mix_channels, .. } = media.transform();
    let channels = match mix_channels {
        true => "averaged, since their number varies".into(),
        false => media.channels().to_string(),
    };
    vec![("channels", channels), ("scattering", spelt(domain)), ("features", spelt(features))]
}

/// A setting in words, from its serde form, so that none of its fields can be forgotten.
fn spelt(setting: &impl Serialize) -> String {
    fn words(value: &Value) -> String {
        let Some(fields) = value.as_object() else {
            return value.as_str().map_or(value.to_string(), Into::into);
        };
        let field = |(name, value): (&String, &Value)| match value.is_object() {
            true => format!("{name} ({})", words(value)),
            false => format!("{} = {}", name.replace('_', " "), words(value)),
        };
        listed(fields.iter().filter(|(_, value)| !value.is_null()).map(field))
    }
    serde_json::to_value(setting).as_ref().map(words).unwrap_or_default()
}
