//! Times to an event, some of them censored.

use serde::{Deserialize, Serialize};

use crate::error::{check_count, is_usable};
use crate::{Error, Result};

/// The Kaplan-Meier estimate of a survival curve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KaplanMeier {
    /// One for each distinct time, in order. Before the first, survival is 1.
    pub steps: Vec<SurvivalStep>,
}

/// What happened at one time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SurvivalStep {
    /// The time.
    pub time: f64,
    /// The rows that were followed until at least then.
    pub at_risk: usize,
    /// Those of them that had the event then.
    pub events: usize,
    /// Those whose follow-up ended then without it.
    pub censored: usize,
    /// The estimated share with no event up to and including this time.
    pub survival: f64,
}

/// Mantel's log-rank test of whether two sets of rows differ in survival.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LogRank {
    /// The statistic, with one degree of freedom.
    pub chi_square: f64,
    /// The chance of a statistic this large if they do not differ.
    pub p_value: f64,
}

/// The rows split at the median of their predicted risks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RiskGroups {
    /// Whether each row's risk is above the median.
    pub is_high: Vec<bool>,
    /// The survival of the other rows.
    pub low: KaplanMeier,
    /// The survival of those rows.
    pub high: KaplanMeier,
    /// Absent if no event happens while both groups are followed.
    pub log_rank: Option<LogRank>,
}

pub(crate) fn check_times(times: &[f64], events: &[bool]) -> Result<()> {
    check_count("events, one per time", times.len(), events.len())?;
    let Some(row) = times.iter().position(|&time| time < 0.0 || !is_usable(time)) else { return Ok(()) };
    let cause = format!("its time is {:?}, but must be finite and not negative", times[row]);
    Err(Error::Row { row, cause })
}

impl KaplanMeier {
    /// Takes each row's time, and whether it ended in the event.
    pub fn new(times: &[f64], events: &[bool]) -> Result<Self> {
        check_times(times, events)?;
        Ok(Self::of(times, events))
    }

    /// The first time at which survival is a half or less.
    pub fn median(&self) -> Option<f64> {
        self.steps.iter().find(|step| step.survival <= 0.5 + 1e-12).map(|step| step.time)
    }

    fn of(times: &[f64], events: &[bool]) -> Self {
        let mut rows: Vec<(f64, bool)> = times.iter().copied().zip(events.iter().copied()).collect();
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut steps = Vec::with_capacity(rows.len());
        let mut at_risk = rows.len();
        let mut survival = 1.0;
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            let events = tied.iter().filter(|(_, event)| *event).count();
            survival *= 1.0 - events as f64 / at_risk as f64;
            steps.push(SurvivalStep {
                time: tied[0].0,
                at_risk,
                events,
                censored: tied.len() - events,
                survival,
            });
            at_risk -= tied.len();
        }
        Self { steps }
    }

    /// The position of the first step at or after a time.
    fn step_from(&self, time: f64) -> usize {
        self.steps.partition_point(|step| step.time < time)
    }
}

impl LogRank {
    /// Compares two curves. Absent if no event happens while both have rows at risk.
    pub fn new(first: &KaplanMeier, second: &KaplanMeier) -> Option<Self> {
        let mut times: Vec<f64> = first.steps.iter().chain(&second.steps).map(|step| step.time).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let mut excess = 0.0;
        let mut variance = 0.0;
        for time in times {
            let next = [first, second].map(|curve| curve.steps.get(curve.step_from(time)));
            let [Some(ours), Some(theirs)] = next else { break };
            let events_of = |step: &SurvivalStep| if step.time == time { step.events as f64 } else { 0.0 };
            let events = events_of(ours) + events_of(theirs);
            let at_risk = (ours.at_risk + theirs.at_risk) as f64;
            let share = ours.at_risk as f64 / at_risk;
            excess += events_of(ours) - events * share;
            variance += events * share * (1.0 - share) * (at_risk - events) / (at_risk - 1.0);
        }
        let chi_square = excess * excess / variance;
        (variance > 0.0).then(|| Self { chi_square, p_value: libm::erfc((chi_square / 2.0).sqrt()) })
    }
}

impl RiskGroups {
    /// Splits the `tested` rows, of which there is at least one.
    pub(crate) fn new(risks: &[f64], times: &[f64], events: &[bool], tested: &[usize]) -> Self {
        let mut sorted: Vec<f64> = tested.iter().map(|&row| risks[row]).collect();
        sorted.sort_by(f64::total_cmp);
        let median = sorted[(sorted.len() - 1) / 2];
        let mut is_high = vec![false; risks.len()];
        tested.iter().for_each(|&row| is_high[row] = risks[row] > median);
        let [low, high] = [false, true].map(|side| {
            let rows = tested.iter().filter(|&&row| is_high[row] == side);
            let (times, events): (Vec<f64>, Vec<bool>) = rows.map(|&row| (times[row], events[row])).unzip();
            KaplanMeier::of(&times, &events)
        });
        Self { log_rank: LogRank::new(&low, &high), is_high, low, high }
    }
}

/// Each row's events less those expected by its time under the Nelson-Aalen hazard (Therneau, Grambsch and
/// Fleming, 1990). Least squares on these is the first step of a Cox regression.
pub(crate) fn martingale_residuals(times: &[f64], events: &[bool]) -> Vec<f64> {
    let curve = KaplanMeier::of(times, events);
    let add = |hazard: &mut f64, step: &SurvivalStep| {
        *hazard += step.events as f64 / step.at_risk as f64;
        Some(*hazard)
    };
    let hazards: Vec<f64> = curve.steps.iter().scan(0.0, add).collect();
    times
        .iter()
        .zip(events)
        .map(|(&time, &event)| f64::from(event) - hazards[curve.step_from(time)])
        .collect()
}
