//! The page's sections, each with the words that say how to read it.

use mscat::cohort::{Contender, DrivingCells, Explanation, Findings, Importance, Kind};

use super::charts::{self, Dot};
use super::markup::{Text, colour, each, key, percent, section};
use super::tables::{self, FEW_CLASSES, MOST_SIGNALS, margin, method_colour, method_name};

const HARDEST: usize = 10;
const GREY: &str = "#cfd5dd";

pub fn figures(findings: &Findings) -> String {
    let row = findings.headline();
    let origins = match findings.group {
        Some(_) => format!("from {} {}", findings.group_count(), findings.group_nouns()[1]),
        None => "taken to be independent".to_owned(),
    };
    let tile = |value: String, name: &str, detail: String| {
        format!("<div><b>{value}</b>{name}<small>{detail}</small></div>")
    };
    let auc = row.auc.zip(row.auc_interval);
    let tiles = [
        tile(findings.samples.len().to_string(), "samples", origins),
        each(auc, |(auc, [low, high])| {
            tile(format!("{auc:.2}"), "AUC", format!("{low:.2} to {high:.2}; chance is 0.50"))
        }),
        tile(
            percent(row.accuracy),
            "accuracy",
            format!("the commonest class is {}", percent(row.majority_rate)),
        ),
        each(findings.gain_over_summary, |gain| {
            tile(
                format!("{:+.2}", gain.value),
                "AUC over summaries",
                format!("{:+.2} to {:+.2}", gain.low, gain.high),
            )
        }),
    ];
    format!("<div class=tiles>{}</div>", tiles.concat())
}

pub fn methods(findings: &Findings) -> String {
    let lead = format!(
        "Every method is tested on {} that it never saw, on the same folds. Ranges are 95% intervals. \
         A control reads none of the measurements, so in a sound experiment it stays near chance. {}",
        findings.group_nouns()[1],
        findings.caveat().unwrap_or_default(),
    );
    section("methods", "Methods side by side", &lead, &tables::methods(findings))
}

pub fn problems(findings: &Findings) -> String {
    let card = |is_serious: bool, body: String| {
        format!("<div class='card{}'>{body}</div>", if is_serious { " doubt" } else { "" })
    };
    let confounders = each(&findings.confounders, |found| {
        let words = format!("<p>{}</p><p>{}</p>", Text(&found.finding()), Text(&found.consequence()));
        card(
            found.follows_label() || !found.flagged.is_empty(),
            format!("<div>{words}</div>{}", tables::levels(findings, found)),
        )
    });
    let controls = each(findings.failed_controls(), |(method, row)| {
        let figures = each(row.auc.zip(row.p_text()), |(auc, p)| format!("AUC {auc:.2}, p = {p}"));
        let meaning = match method {
            Contender::CellCount => {
                "The classes differ in how many cells were recorded. Equal blocks keep that \
                 out of the features; whole samples do not."
            }
            Contender::Size => "The classes differ in length or area, which can show in the features too.",
            _ => {
                "The classes may have been stained, barcoded or acquired differently, which can affect markers too."
            }
        };
        card(
            true,
            format!(
                "<p><b>{}</b> alone can predict the label ({figures}). {meaning}</p>",
                method_name(method)
            ),
        )
    });
    let warnings = findings.notes.iter().filter(|note| note.is_warning);
    let found =
        confounders + &controls + &each(warnings, |note| card(true, format!("<p>{}</p>", Text(&note.text))));
    let checked = match findings.kind {
        Kind::Points => {
            "instruments, dates, signs of different processing, cell counts, technical channels and sample sizes"
        }
        Kind::Recordings | Kind::Images => "copies and sizes",
    };
    let lead = format!("Checked: batches in the sheet, {checked}. What was not recorded cannot be checked.");
    section(
        "problems",
        "Data problems",
        &lead,
        if found.is_empty() { "<div class=card><p>None was found.</p></div>" } else { &found },
    )
}

pub fn errors(findings: &Findings) -> String {
    let methods = findings.evaluations.iter().filter(|(method, _)| !method.is_control());
    // With two classes, each curve is the other's mirror image.
    let (curves, keys, subject): (Vec<_>, _, _) = match &findings.class_names()[..] {
        [_, second] => (
            methods.clone().map(|(method, judged)| (method_colour(*method), &judged.roc[1][..])).collect(),
            each(methods, |(method, _)| key(method_colour(*method), &method_name(*method))),
            format!("with “{}” as the positive class", Text(second)),
        ),
        _ => (
            findings.evaluations[0]
                .1
                .roc
                .iter()
                .enumerate()
                .map(|(class, curve)| (colour(class), &curve[..]))
                .collect(),
            class_keys(findings),
            "for each class against the rest".to_owned(),
        ),
    };
    let lead = format!(
        "ROC curves {subject}, and the first method’s held-out predictions, averaged over the repeats."
    );
    let body = format!(
        "<div class={}><figure>{}<figcaption>{keys}</figcaption></figure><div>{}</div></div>",
        arrangement(findings),
        charts::roc(&curves, findings.classes.len() == 2),
        tables::confusion(findings),
    );
    section("errors", "Where it errs", &lead, &body)
}

pub fn samples(findings: &Findings, explanation: &Explanation) -> String {
    let dots = findings.samples.iter().enumerate().map(|(row, sample)| Dot {
        row,
        colour: colour(sample.class),
        radius: 5.0,
        is_hollow: margin(sample) <= 0.0,
        tip: Some(format!("{} ({})", sample.name, findings.classes[sample.class])),
        is_ringed: findings.confounders.iter().any(|found| found.flagged.contains(&sample.name)),
    });
    let mut ranked: Vec<_> = findings.samples.iter().collect();
    ranked.sort_by(|a, b| margin(a).total_cmp(&margin(b)));
    let body = format!(
        "<div class=pair><figure>{}<figcaption>{}</figcaption></figure><div><h3>The hardest samples</h3>{}</div></div>\
         <details><summary>Every sample</summary>{}</details>",
        charts::map("A map of the samples", explanation.map.view(), dots),
        class_keys(findings),
        tables::outcomes(findings, &ranked[..ranked.len().min(HARDEST)]),
        tables::outcomes(findings, &ranked),
    );
    let lead = "Samples with similar features lie together; the map knows nothing of the labels. A hollow sample was \
                misjudged when it was held out, and a ringed one looks differently processed. \
                Point at one for its name.";
    section("samples", "The samples", lead, &body)
}

pub fn importance(findings: &Findings, importance: &Importance) -> String {
    let lead = "Each marker’s share of the default model’s score, when that is fitted to every sample. After the \
                mean and the spread come the wavelet scales, from differences between neighbouring cells (0) to \
                differences between whole populations. Markers that move together share the credit.";
    let caveat = match findings.is_predictive() {
        true => "",
        false => {
            "<div class='card doubt'><p>The model was not shown to predict anything, so what follows may be noise.</p></div>"
        }
    };
    let shown = match importance.signals.len() {
        count if count > MOST_SIGNALS => {
            format!("<p class=aside>The first {MOST_SIGNALS} of {count} are shown.</p>")
        }
        _ => String::new(),
    };
    let body = format!("{caveat}{}{shown}", tables::importance(importance));
    section("markers", "Which markers, at which scales", lead, &body)
}

pub fn cells(findings: &Findings, cells: &DrivingCells) -> String {
    let mut rows: Vec<usize> = (0..cells.drives.len()).collect();
    rows.sort_by_key(|&row| cells.drives[row].is_some());
    let dots = rows.into_iter().map(|row| {
        let (colour, radius) = cells.drives[row].map_or((GREY, 1.6), |class| (colour(class), 2.2));
        Dot { row, colour, radius, is_hollow: false, is_ringed: false, tip: None }
    });
    let classes = findings.class_names();
    let profiles = each(classes.iter().enumerate(), |(class, name)| {
        let among = classes.iter().zip(cells.shares.row(class));
        let among: Vec<_> =
            among.map(|(other, &share)| format!("{} in {}", percent(share), Text(other))).collect();
        let (heading, profile) =
            (key(colour(class), &format!("Cells that point to {name}")), tables::profile(cells, class));
        format!(
            "<div><h3>{heading}</h3><p class=aside>Their share of the cells: {}.</p>{profile}</div>",
            among.join(", ")
        )
    });
    let body = format!(
        "<div class={}><figure>{}<figcaption>{}{}</figcaption></figure><div class=profiles>{profiles}</div></div>",
        arrangement(findings),
        charts::map("A map of the cells", cells.map.view(), dots),
        class_keys(findings),
        key(GREY, "other cells"),
    );
    let lead = "A sample’s score is about the mean of its cells’ scores. Of cells drawn from every class, the tenth \
                that push hardest towards each are coloured and compared with all. This describes the fitted model \
                and is no test.";
    section("cells", "The cells that drive the prediction", lead, &body)
}

pub fn protocol(findings: &Findings) -> String {
    let (config, headline) = (&findings.config, findings.evaluations[0].0);
    let filters =
        each(&config.filters, |filter| format!(" Only rows with {} were kept.", Text(&filter.to_string())));
    let (transform, fitted) = match findings.kind {
        Kind::Points => ("manifold", "Scaling, components, clusters, bandwidths"),
        Kind::Recordings | Kind::Images => ("wavelet", "Scaling"),
    };
    let [_, groups] = findings.group_nouns();
    let paragraph = format!(
        "<p>Samples were described by the {transform} scattering transform, with mscat {} and the settings below, to \
         predict the column “{}”.{filters} {} The model was: {}. {fitted} and \
         penalties were fitted to training folds only. The AUC compares samples within a test fold, and is averaged \
         over classes. Intervals come from {} bootstrap draws of {groups}, and p-values from {} permutations of the \
         labels that respect the {groups}, with the model fitted afresh for each.</p>",
        env!("CARGO_PKG_VERSION"),
        Text(&findings.label),
        Text(&findings.results.description),
        findings.describe(headline),
        mscat::classify::Resampling::default().draws,
        config.permutations,
    );
    let settings =
        each(&findings.settings, |(name, value)| format!("<dt>{name}</dt><dd>{}</dd>", Text(value)));
    let choices = findings.notes.iter().filter(|note| !note.is_warning);
    let choices = each(choices, |note| format!("<dt>note</dt><dd>{}</dd>", Text(&note.text)));
    section(
        "protocol",
        "Methods",
        "Everything needed to repeat this analysis.",
        &format!("{paragraph}<dl>{settings}{choices}</dl>"),
    )
}

/// A figure and what goes with it for each class: side by side, or one above the other.
fn arrangement(findings: &Findings) -> &'static str {
    if findings.classes.len() > FEW_CLASSES { "stack" } else { "pair" }
}

fn class_keys(findings: &Findings) -> String {
    each(findings.class_names().iter().enumerate(), |(class, name)| key(colour(class), name))
}
