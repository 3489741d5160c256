//! How well the methods predict samples that they were not trained on.

use mscat::cohort::{Findings, MethodResult, OutcomeKind, Role};
use ndarray::Array2;

use super::{class_colour, jitter};
use crate::chart::colour::{self, GREY, HIGH, INK, LOW};
use crate::chart::{Axis, Plot, Stroke, Swatch, extent, grid};
use crate::cohort::tables;
use crate::cohort::words::{terms, verdict};
use crate::prose::p_equals;
use crate::results::measure_name;
use crate::table::row;
use crate::{Figure, Table};

/// With more classes than this, a curve for each could not be read.
const MOST_CURVES: usize = 12;

/// Each method's score and interval beside chance.
pub fn scores(findings: &Findings) -> Option<Figure> {
    let measure = findings.headline().metric;
    let scored = findings.methods.iter().zip(&findings.rows);
    let scored: Vec<_> =
        scored.filter_map(|(method, row)| Some((method, row, row.score?, row.score_interval?))).collect();
    let ends = scored.iter().flat_map(|&(.., interval)| interval).chain([measure.chance(), 1.0]);
    let names = scored.iter().map(|(method, ..)| terms::method(method.name));
    let mut plot = Plot::new(Axis::numbers(measure_name(measure), ends), Axis::names("", names));
    plot.line(plot.y.ends.map(|end| [measure.chance(), end]), Stroke::GUIDE);
    for (place, &(method, row, score, interval)) in scored.iter().enumerate() {
        let colour = match (row.beats_chance(), method.role) {
            (false, _) => GREY,
            (true, Role::Control) => HIGH,
            (true, _) => LOW,
        };
        plot.line(interval.map(|end| [end, place as f64]), Stroke::solid(colour, 2.0));
        plot.dot([score, place as f64], colour, row.beats_chance(), &terms::evidence(row));
    }
    plot.key(Swatch::Dot(LOW), "beats chance");
    plot.key(Swatch::Ring(GREY), "does not");
    plot.key(Swatch::Line(Stroke::GUIDE), "chance");
    if findings.failed_controls().next().is_some() {
        plot.key(Swatch::Dot(HIGH), "a control that beats chance");
    }
    let rows =
        scored.iter().map(|&(_, row, score, [low, high])| row![&row.name, score, low, high, row.p_value]);
    let numbers = Table::new(["method", measure.name(), "low", "high", "p_value"], rows);
    let titles = ["Scores", "With 95% intervals; further right is better"];
    (scored.len() > 1).then(|| plot.draw().figure("methods", titles, numbers))
}

/// The classes that get a curve: the positive one of two, or else all.
fn curved_classes(findings: &Findings) -> Option<Vec<usize>> {
    match (findings.outcome.classes.len(), findings.outcome.positive) {
        (2, positive) => Some(vec![positive.unwrap_or(1)]),
        (count, _) => (3..=MOST_CURVES).contains(&count).then(|| (0..count).collect()),
    }
}

fn unit_square(x: &str, y: &str) -> Plot {
    let mut plot = Plot::new(Axis::shares(x, [1.0]), Axis::shares(y, [1.0]));
    plot.line([[0.0, 0.0], [1.0, 1.0]], Stroke::GUIDE);
    plot
}

/// For two classes, the ROC curves of the headline model and its rivals. For more, the headline's for each class.
pub fn roc(findings: &Findings) -> Option<Figure> {
    let (classes, names) = (curved_classes(findings)?, terms::classes(findings));
    let (mut curves, subtitle): (Vec<(&MethodResult, usize, Stroke, String)>, _);
    if let [positive] = classes[..] {
        let summaries = verdict::summaries(findings).map(|(row, _)| row.name.as_str());
        let is_rival =
            |method: &&MethodResult| method.role == Role::Covariates || Some(method.name) == summaries;
        let rivals = findings.methods[1..].iter().filter(is_rival).enumerate();
        let strokes =
            rivals.map(|(index, method)| (method, Stroke::solid(colour::of_series(4 + index), 1.4)));
        let methods = [(&findings.methods[0], Stroke::solid(INK, 2.4))].into_iter().chain(strokes);
        curves =
            methods.map(|(method, stroke)| (method, positive, stroke, terms::method(method.name))).collect();
        subtitle = format!("Finding {}; the top left is best", names[positive]);
    } else {
        let curve = |class: usize| {
            (
                &findings.methods[0],
                class,
                Stroke::solid(class_colour(findings, class), 1.8),
                names[class].clone(),
            )
        };
        curves = classes.into_iter().map(curve).collect();
        subtitle = "Each class against the rest; the top left is best".into();
    }
    let mut plot = unit_square("False positive rate (1 - specificity)", "Sensitivity");
    let mut numbers = Table::new(["method", "class", "false_positive_rate", "true_positive_rate"], []);
    curves.iter().for_each(|(.., stroke, name)| plot.key(Swatch::Line(*stroke), name));
    plot.key(Swatch::Line(Stroke::GUIDE), "chance");
    curves.reverse();
    for (method, class, stroke, _) in curves {
        let points = method.performance.classes.as_ref()?.roc.get(class)?;
        plot.line(points.iter().copied(), stroke);
        numbers
            .rows
            .extend(points.iter().map(|&[x, y]| row![method.name, &findings.outcome.classes[class], x, y]));
    }
    (!numbers.rows.is_empty()).then(|| plot.draw().figure("roc", ["ROC curve", &subtitle], numbers))
}

/// How many of each class were called what.
pub fn confusion(findings: &Findings) -> Option<Figure> {
    let (names, predicted) =
        (&findings.outcome.classes, &findings.methods[0].performance.predictions.classes);
    let mut counts = Array2::<usize>::zeros((names.len(), names.len()));
    for (sample, &called) in findings.samples.iter().zip(predicted) {
        counts[(sample.class?, called)] += 1;
    }
    let squares = Array2::from_shape_fn(counts.dim(), |(class, called)| {
        let count = counts[(class, called)];
        let is_shown = count > 0 || names.len() <= MOST_CURVES;
        (
            count as f64 / counts.row(class).sum() as f64,
            if is_shown { count.to_string() } else { String::new() },
        )
    });
    let rows =
        counts.indexed_iter().map(|((class, called), &count)| row![&names[class], &names[called], count]);
    let numbers = Table::new(["true_class", "predicted_class", "count"], rows);
    let axes = [Axis::names("True class", names), Axis::names("Predicted class", names)];
    let subtitle = format!("Each {} is counted once", terms::unit(findings));
    (!names.is_empty()).then(|| {
        grid(axes, squares.view(), ["none", "all of the true class"]).figure(
            "confusion",
            ["Confusion table", &subtitle],
            numbers,
        )
    })
}

/// How often a class is the true one, against the probability that it was given.
pub fn calibration(findings: &Findings) -> Option<Figure> {
    let (names, unit) = (terms::classes(findings), terms::unit(findings));
    let mut plot = unit_square("Predicted probability", "Observed share");
    let mut numbers = Table::new(["class", "predicted", "observed", "count"], []);
    for class in curved_classes(findings)? {
        let points = findings.methods[0].performance.calibration.get(class)?;
        let colour = class_colour(findings, class);
        plot.line(points.iter().map(|point| [point.predicted, point.observed]), Stroke::solid(colour, 1.4));
        for point in points {
            plot.dot(
                [point.predicted, point.observed],
                colour,
                true,
                &crate::prose::counted(point.rows, unit),
            );
            numbers.rows.push(row![
                &findings.outcome.classes[class],
                point.predicted,
                point.observed,
                point.rows
            ]);
        }
        plot.key(Swatch::Dot(colour), &names[class]);
    }
    plot.key(Swatch::Line(Stroke::GUIDE), "perfect calibration");
    Some(plot.draw().figure("calibration", ["Calibration", "With the classes weighted equally"], numbers))
}

/// Numbers, or places among ordered classes, against their predictions.
pub fn predicted(findings: &Findings) -> Option<Figure> {
    let (values, label) = (&findings.methods[0].performance.predictions.values, terms::label(findings));
    let samples = findings.samples.iter().zip(values);
    let plot = match findings.outcome.kind {
        OutcomeKind::Number => {
            let ends =
                extent(samples.clone().flat_map(|(sample, &value)| sample.value.into_iter().chain([value])));
            let [x, y] =
                ["Predicted", "Observed"].map(|side| Axis::numbers(&format!("{side} {label}"), ends));
            let mut plot = Plot::new(x, y);
            plot.line(ends.map(|end| [end, end]), Stroke::GUIDE);
            for (sample, &value) in samples {
                plot.dot([value, sample.value?], LOW, true, &sample.name);
            }
            plot.key(Swatch::Line(Stroke::GUIDE), "perfect prediction");
            plot
        }
        OutcomeKind::Ordinal => {
            let places = Axis::numbers("Predicted place (0 is the first class)", values.iter().copied());
            let mut plot = Plot::new(Axis::names(label, &findings.outcome.classes), places);
            for (row, (sample, &value)) in samples.enumerate() {
                let class = sample.class?;
                plot.dot(
                    [class as f64 + 0.4 * jitter(row), value],
                    class_colour(findings, class),
                    true,
                    &sample.name,
                );
            }
            plot
        }
        OutcomeKind::Class | OutcomeKind::Survival => return None,
    };
    let headline = findings.headline();
    let r_squared = headline.r_squared.map(|share| format!(", R² {share:.2}")).unwrap_or_default();
    let p = headline.p_value.map(|p| format!(", {}", p_equals(p))).unwrap_or_default();
    let subtitle = terms::score(headline) + &r_squared + &p;
    let numbers = tables::per_sample(findings, [("predicted".into(), &values[..])]);
    Some(plot.draw().figure("predicted", ["Observed against predicted", &subtitle], numbers))
}
