//! The page's tables.

use mscat::cohort::{Confounder, Contender, DrivingCells, Findings, Importance, Kind, Outcome};
use ndarray::{ArrayView1, Axis};

use super::charts;
use super::markup::{Text, colour, each, key, percent, shaded, table};

pub const MOST_SIGNALS: usize = 25;
/// With more classes than this, what there is one of for each class does not fit beside a figure.
pub const FEW_CLASSES: usize = 3;
const MOST_PROFILED: usize = 6;

/// Methods have colours of their own, so that none is taken for a class.
pub fn method_colour(method: Contender) -> &'static str {
    match method {
        Contender::Scattering => "#14213d",
        Contender::Paper => "#9b5de5",
        Contender::MarkerSummary | Contender::ChannelSummary => "#009e73",
        Contender::ClusterProportions | Contender::FirstOrder => "#e69f00",
        Contender::KernelMeanEmbedding => "#cc79a7",
        Contender::CellCount | Contender::TechnicalChannels | Contender::Size => "#8a94a3",
    }
}

pub fn method_name(method: Contender) -> String {
    let name = method.name().replace('_', " ");
    name[..1].to_uppercase() + &name[1..]
}

pub fn methods(findings: &Findings) -> String {
    let share = |value, [low, high]: [f64; 2]| {
        format!("<td>{}<small>{:.0}–{}</small></td>", percent(value), 100.0 * low, percent(high))
    };
    let rows = each(findings.results.rows.iter().zip(&findings.evaluations), |(row, &(method, _))| {
        let auc =
            row.auc.zip(row.auc_interval).map_or("<td></td><td></td>".to_owned(), |(auc, [low, high])| {
                let chart = charts::interval(auc, [low, high], method_colour(method));
                format!("<td>{auc:.2}<small>{low:.2}–{high:.2}</small></td><td>{chart}</td>")
            });
        format!(
            "<tr><th>{}{}<small>{}</small></th>{auc}{}{}<td>{}</td></tr>",
            method_name(method),
            if method.is_control() { " <span class=tag>control</span>" } else { "" },
            findings.describe(method),
            share(row.accuracy, row.accuracy_interval),
            share(row.balanced_accuracy, row.balanced_accuracy_interval),
            row.p_text().unwrap_or_default(),
        )
    });
    table("methods", ["Method", "AUC", "0 · chance · 1", "Accuracy", "Balanced", "p"], &rows)
}

pub fn confusion(findings: &Findings) -> String {
    let is_large = findings.classes.len() > FEW_CLASSES;
    let counts = findings.evaluations[0].1.confusion.outer_iter();
    let rows = each(findings.classes.iter().zip(counts), |(class, counts)| {
        let cells = each(counts, |count| {
            let (share, count) = (count / counts.sum(), format!("{count:.1}"));
            let count = count.trim_end_matches(".0");
            match is_large {
                true => shaded(0.85 * share, &format!("{count} samples"), &percent(share)),
                false => {
                    shaded(0.85 * share, "samples", &format!("{count}<small>{}</small>", percent(share)))
                }
            }
        });
        format!("<tr><th>{}</th>{cells}</tr>", Text(class))
    });
    let header = findings.classes.iter().map(|class| format!("called {class}"));
    let header = ["True class".to_owned()].into_iter().chain(header);
    table(if is_large { "compact" } else { "confusion" }, header, &rows)
}

pub fn levels(findings: &Findings, confounder: &Confounder) -> String {
    let rows = each(&confounder.levels, |(level, counts)| {
        format!("<tr><th>{}</th>{}</tr>", Text(level), each(counts, |count| format!("<td>{count}</td>")))
    });
    table("compact", ["Samples".to_owned()].into_iter().chain(findings.class_names()), &rows)
}

/// How far a sample's own class outscored the next.
pub fn margin(sample: &Outcome) -> f64 {
    let others = sample.scores.iter().enumerate().filter(|&(class, _)| class != sample.class);
    sample.scores[sample.class] - others.fold(f64::MIN, |best, (_, &score)| best.max(score))
}

pub fn outcomes(findings: &Findings, samples: &[&Outcome]) -> String {
    let widest = findings.samples.iter().map(|sample| margin(sample).abs()).fold(f64::MIN_POSITIVE, f64::max);
    let rows = each(samples, |sample| {
        format!(
            "<tr><th>{}</th><td>{}</td><td>{}</td><td>{}</td></tr>",
            Text(&sample.name),
            key(colour(sample.class), &findings.classes[sample.class]),
            sample.points,
            charts::bar(margin(sample) / widest, colour(sample.class)),
        )
    });
    let size = match findings.kind {
        Kind::Points => "Points",
        Kind::Recordings => "Length",
        Kind::Images => "Pixels",
    };
    table("compact outcomes", ["Sample", "Class", size, "wrong · right"], &rows)
}

pub fn importance(Importance { signals, scales, shares }: &Importance) -> String {
    let (totals, deepest) =
        (shares.sum_axis(Axis(1)), shares.fold(f64::MIN_POSITIVE, |most, &x| most.max(x)));
    let rows = each(largest(totals.view(), MOST_SIGNALS), |signal| {
        let cells = each(scales.iter().zip(shares.row(signal)), |(scale, share)| {
            shaded(
                0.04 + 0.96 * share / deepest,
                &format!("{}, {scale}: {:.1}%", signals[signal], 100.0 * share),
                "",
            )
        });
        format!(
            "<tr><th>{}</th>{cells}<td class=total>{:.1}%</td></tr>",
            Text(&signals[signal]),
            100.0 * totals[signal]
        )
    });
    let sums = each(shares.sum_axis(Axis(0)), |share| format!("<td class=total>{}</td>", percent(share)));
    let header = [""].into_iter().chain(scales.iter().map(String::as_str)).chain(["all"]);
    table("heat", header, &format!("{rows}<tr><th>all</th>{sums}<td></td></tr>"))
}

/// The markers in which the cells that drive a class stand out most.
pub fn profile(cells: &DrivingCells, class: usize) -> String {
    let (profile, widest) =
        (cells.profiles.row(class), cells.profiles.abs().fold(1e-9_f64, |most, &x| most.max(x)));
    let rows = each(largest(profile.abs().view(), MOST_PROFILED), |marker| {
        let bar = charts::bar(profile[marker] / widest, colour(class));
        format!(
            "<tr><th>{}</th><td>{bar}</td><td>{:+.1}</td></tr>",
            Text(&cells.markers[marker]),
            profile[marker]
        )
    });
    table("compact profile", ["Marker", "lower · higher", "SD"], &rows)
}

fn largest(values: ArrayView1<f64>, count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order.truncate(count);
    order
}
