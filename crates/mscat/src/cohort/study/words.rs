//! Findings, put in words.

use std::collections::HashSet;
use std::fmt;

use super::{Contender, Findings};
use crate::cohort::input::names;
use crate::cohort::{Kind, Preset, listed};

/// More classes than this are counted, not named.
const MOST_NAMED: usize = 4;
/// With fewer groups than this, the room left for unseen ones decides the intervals.
const FEW_GROUPS: usize = 10;

/// What one and several values of a column of groups are called.
pub(super) fn group_nouns(column: Option<&str>) -> [&'static str; 2] {
    #[rustfmt::skip]
    const NOUNS: [[&str; 2]; 9] = [
        ["patient", "patients"], ["donor", "donors"], ["subject", "subjects"], ["individual", "individuals"],
        ["participant", "participants"], ["person", "people"], ["animal", "animals"], ["mouse", "mice"],
        ["speaker", "speakers"],
    ];
    let Some(column) = column else { return ["sample", "samples"] };
    NOUNS.into_iter().find(|[noun, _]| names::is_one_of(&[noun], column)).unwrap_or(["group", "groups"])
}

/// Whether a class, such as `1` or `yes`, means nothing without the name of its column.
pub(super) fn is_bare(class: &str) -> bool {
    let answers = ["yes", "no", "y", "n", "true", "false"];
    class.replace(',', ".").parse::<f64>().is_ok() || answers.contains(&class.to_lowercase().as_str())
}

impl Findings {
    /// What one and several of the groups that stay together in a fold are called, such as `donor` and `donors`.
    pub fn group_nouns(&self) -> [&'static str; 2] {
        group_nouns(self.group.as_deref())
    }

    /// The number of those groups.
    pub fn group_count(&self) -> usize {
        self.samples.iter().map(|sample| &sample.patient).collect::<HashSet<_>>().len()
    }

    /// The classes as a sentence names them: `case`, but `relapse = 1`.
    pub fn class_names(&self) -> Vec<String> {
        let name =
            |class: &String| if is_bare(class) { format!("{} = {class}", self.label) } else { class.clone() };
        self.classes.iter().map(name).collect()
    }

    /// What was compared, as a heading.
    pub fn title(&self) -> String {
        match self.classes.len() {
            ..=MOST_NAMED => self.class_names().join(" versus "),
            count => format!("{count} classes of “{}”", self.label),
        }
    }

    /// What besides the markers follows the label.
    pub fn doubts(&self) -> Vec<String> {
        let confounders = self.confounders.iter().filter(|confounder| confounder.follows_label());
        let controls =
            self.failed_controls().map(|(method, _)| format!("the {}", method.name().replace('_', " ")));
        confounders.map(|confounder| confounder.factor.clone()).chain(controls).collect()
    }

    /// Why the intervals are wide and lopsided, if they are.
    pub fn caveat(&self) -> Option<String> {
        let ([one, several], count) = (self.group_nouns(), self.group_count());
        (count < FEW_GROUPS).then(|| {
            format!(
                "A cohort of {count} {several} can miss a common kind of {one} altogether. The intervals leave room \
                 for that, so they reach far below a good result."
            )
        })
    }

    /// The answer in one sentence.
    pub fn verdict(&self) -> String {
        let row = self.headline();
        let label = match self.classes.len() {
            ..=MOST_NAMED => in_prose(&self.class_names()),
            _ => format!("the {}", self.title()),
        };
        let (Some(auc), Some([low, high]), Some(p)) = (row.auc, row.auc_interval, row.p_text()) else {
            return format!(
                "The samples tell {label} apart with an accuracy of {:.0}%.",
                100.0 * row.accuracy
            );
        };
        let figures = format!("AUC {auc:.2}, 95% interval {low:.2} to {high:.2}, p = {p}");
        let columns = if self.kind == Kind::Points { "marker" } else { "channel" };
        let summary =
            self.row(Contender::summary_of(self.kind)).and_then(|row| row.auc).zip(self.gain_over_summary);
        let comparison = match summary {
            Some((auc, gain)) if gain.high < 0.0 => {
                format!("; {columns} means and deviations do better ({auc:.2})")
            }
            Some((auc, gain)) if self.is_predictive() => {
                let how = if gain.low > 0.0 { "and better" } else { "but not clearly better" };
                format!(", {how} than {columns} means and deviations do ({auc:.2})")
            }
            _ => String::new(),
        };
        let doubts = match self.doubts() {
            doubts if doubts.is_empty() => String::new(),
            doubts => format!("; beware that the label also follows {}", in_prose(&doubts)),
        };
        let subject =
            if self.config.preset == Preset::Paper { "the paper's classifier" } else { "scattering" };
        let opening = subject[..1].to_uppercase() + &subject[1..];
        match self.is_predictive() {
            true => format!("{opening} tells {label} apart ({figures}){comparison}{doubts}."),
            false => format!(
                "There is no clear evidence that {subject} tells {label} apart ({figures}){comparison}{doubts}."
            ),
        }
    }
}

fn in_prose(names: &[String]) -> String {
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", listed(others)),
        _ => listed(names),
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}", self.results, self.verdict())?;
        self.caveat().iter().try_for_each(|caveat| writeln!(f, "{caveat}"))?;
        self.confounders.iter().try_for_each(|confounder| write!(f, "\n{confounder}\n"))
    }
}
