//! Kaplan-Meier curves.

use mscat::classify::KaplanMeier;
use mscat::cohort::Findings;

use crate::chart::colour::{HIGH, LOW};
use crate::chart::{Axis, Drawing, Plot, Stroke, Swatch};
use crate::cohort::words::populations::{Abundance, survival};
use crate::cohort::words::terms;
use crate::prose::{counted, frequency, p_equals};
use crate::table::row;
use crate::{Figure, Table};

/// Half the height of the mark of a censored time, as a share.
const TICK: f64 = 0.02;

/// The survival of those whom the headline model put at low and at high risk.
pub fn risk_groups(findings: &Findings) -> Option<Figure> {
    let groups = findings.methods[0].performance.survival.as_ref()?;
    let test = groups.log_rank.as_ref().map(|test| format!("; log-rank {}", p_equals(test.p_value)));
    let subtitle = format!("Split at the median{}", test.unwrap_or_default());
    let (drawing, numbers) = curves(findings, [("low risk", &groups.low), ("high risk", &groups.high)]);
    Some(drawing.figure("survival", ["Survival by predicted risk", &subtitle], numbers))
}

/// The survival of those with less and with more of a population. It has no test, as the outcome chose the population.
pub fn by_frequency(findings: &Findings, abundance: &Abundance, stem: &str) -> Option<Figure> {
    findings.samples[0].event?;
    let median = frequency(abundance.median(0..abundance.shares.len())?);
    let [less, more] = abundance.halves().map(|rows| survival(findings, &rows));
    let (drawing, numbers) =
        curves(findings, [(&format!("up to {median}"), &less?), (&format!("over {median}"), &more?)]);
    Some(drawing.figure(&format!("{stem}-survival"), ["Survival by frequency", abundance.name], numbers))
}

fn curves(findings: &Findings, curves: [(&str, &KaplanMeier); 2]) -> (Drawing, Table) {
    let times = curves.iter().flat_map(|(_, curve)| &curve.steps).map(|step| step.time);
    let mut plot = Plot::new(
        Axis::numbers(terms::label(findings), times.chain([0.0])),
        Axis::shares("Free of the event", [1.0]),
    );
    let mut numbers = Table::new(["group", "time", "at_risk", "events", "censored", "survival"], []);
    for ((name, curve), colour) in curves.into_iter().zip([LOW, HIGH]) {
        let (mut corners, mut level) = (vec![[0.0, 1.0]], 1.0);
        for step in &curve.steps {
            corners.extend([[step.time, level], [step.time, step.survival]]);
            level = step.survival;
            if step.censored > 0 {
                plot.line([-TICK, TICK].map(|side| [step.time, level + side]), Stroke::solid(colour, 1.0));
            }
            numbers.rows.push(row![name, step.time, step.at_risk, step.events, step.censored, step.survival]);
        }
        let stroke = Stroke::solid(colour, 2.0);
        plot.line(corners, stroke);
        let events = counted(curve.steps.iter().map(|step| step.events).sum(), "event");
        let size = curve.steps.first().map_or(0, |step| step.at_risk);
        plot.key(
            Swatch::Line(stroke),
            format!("{name}: {events} in {}", counted(size, terms::unit(findings))),
        );
    }
    plot.key(Swatch::None, "A tick is a censored time.");
    (plot.draw(), numbers)
}
