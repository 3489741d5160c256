//! An account of the analysis, in sentences that can go into a paper.

use mscat::classify::Measure;
use mscat::cohort::{
    ClassifierKind, Compensation, Domain, Findings, Kind, OutcomeKind, PointFeaturiser, Role, Scale,
};

use super::{protocol, terms};
use crate::prose::{counted, in_prose, quoted, thousands};

const CHEW: &str = "Chew J, et al. The manifold scattering transform for high-dimensional point cloud data. arXiv:2206.10078 (2022).";
const ANDEN: &str = "Andén J, Mallat S. Deep scattering spectrum. IEEE Transactions on Signal Processing 62, 4114–4128 (2014).";
const BRUNA: &str = "Bruna J, Mallat S. Invariant scattering convolution networks. IEEE Transactions on Pattern Analysis and \
                     Machine Intelligence 35, 1872–1886 (2013).";
const HOERL: &str = "Hoerl AE, Kennard RW. Ridge regression: biased estimation for nonorthogonal problems. Technometrics 12, \
                     55–67 (1970).";
const HARRELL: &str = "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. Evaluating the yield of medical tests. JAMA 247, \
                       2543–2546 (1982).";
const OJALA: &str = "Ojala M, Garriga GC. Permutation tests for studying classifier performance. Journal of Machine Learning \
                     Research 11, 1833–1863 (2010).";
const FREEDMAN: &str = "Freedman D, Lane D. A nonstochastic interpretation of reported significance levels. Journal of \
                        Business & Economic Statistics 1, 292–298 (1983).";
const RESHEF: &str = "Reshef YA, Rumker L, et al. Co-varying neighborhood analysis identifies cell populations associated \
                      with phenotypes of interest from single-cell transcriptomics. Nature Biotechnology 40, 355–363 (2022).";
const WESTFALL: &str = "Westfall PH, Young SS. Resampling-Based Multiple Testing: Examples and Methods for p-Value Adjustment. \
                        Wiley (1993).";

/// The works that an account has cited, in order.
#[derive(Default)]
pub struct References(pub Vec<&'static str>);

impl References {
    /// The work's number in brackets.
    fn cite(&mut self, work: &'static str) -> String {
        if !self.0.contains(&work) {
            self.0.push(work);
        }
        format!("[{}]", 1 + self.0.iter().take_while(|&&cited| cited != work).count())
    }
}

/// What the headline score means.
pub fn meaning(findings: &Findings) -> &'static str {
    match findings.headline().metric {
        Measure::Auc => {
            "The AUC is how often a sample of a class outranks one of another: 0.5 is chance and 1 is perfect."
        }
        Measure::Spearman => {
            "Spearman's correlation compares the predicted order with the true one: 0 is chance and 1 is perfect."
        }
        Measure::CIndex => {
            "The C-index is how often the earlier of two events had the higher risk: 0.5 is chance and 1 is perfect."
        }
    }
}

/// The paragraphs on the data, the model, its testing and the cells that differ.
pub fn paragraphs(findings: &Findings, references: &mut References) -> Vec<String> {
    let paragraphs = [
        data(findings),
        model(findings, references),
        testing(findings, references),
        biology(findings, references),
        super::tissue::methods(findings),
    ];
    paragraphs.iter().filter(|sentences| !sentences.is_empty()).map(|sentences| sentences.join(" ")).collect()
}

fn data(findings: &Findings) -> Vec<String> {
    let version = env!("CARGO_PKG_VERSION");
    let mut sentences = vec![format!("We used mscat {version} to analyse {}", protocol::cohort(findings))];
    if !findings.config.filters.is_empty() && findings.protocol.folds > 0 {
        let filters = in_prose(findings.config.filters.iter().map(ToString::to_string));
        sentences.push(format!("Only rows with {filters} were kept."));
    }
    let Some(PointFeaturiser { panel, reduction, .. }) = findings.featurisers[0].points() else {
        return sentences;
    };
    if panel.compensation != Compensation::None {
        sentences.push("Channels that were not yet compensated were corrected by a spillover matrix.".into());
    }
    if !panel.gates.is_empty() {
        sentences
            .push(format!("Cells were gated on {}.", in_prose(panel.gates.iter().map(ToString::to_string))));
    }
    let columns = counted(findings.markers.len(), if findings.are_cells { "marker" } else { "column" });
    if !findings.markers.is_empty() {
        sentences.push(format!("The values of {columns} were {}.", scale(&panel.scale)));
    }
    sentences.extend(reduction.as_ref().map(|reduction| {
        let (genes, components) =
            (thousands(reduction.genes()), counted(reduction.components(), "principal component"));
        format!("The {genes} most variable were reduced to {components}.")
    }));
    sentences
}

fn scale(scale: &Scale) -> String {
    match scale {
        Scale::None => "taken as they were given".into(),
        Scale::Log1p => "transformed by log(1 + x)".into(),
        Scale::LogL1 => "transformed by log(1 + x) and divided by their sum in each cell".into(),
        Scale::LogDepth => "scaled to 10,000 counts per cell and transformed by log(1 + x)".into(),
        Scale::Arcsinh { cofactor, except } if except.is_empty() => {
            format!("transformed by arcsinh(x / {cofactor})")
        }
        Scale::Arcsinh { cofactor, except } => {
            format!(
                "transformed by arcsinh(x / {cofactor}), with other settings for {}",
                in_prose(except.keys())
            )
        }
    }
}

fn model(findings: &Findings, references: &mut References) -> Vec<String> {
    let mut sentences = Vec::from_iter(scattering(findings, references));
    let (first, group) = (&findings.methods[0], terms::group(findings));
    if findings.search.is_some() {
        sentences.push(
            "For the atlas, landmarks were drawn from the cells of the training samples and linked in a graph, and each \
             sample's counts at them were diffused to give its abundance in neighbourhoods of several sizes."
                .into(),
        );
    }
    let views = findings.methods.iter().filter(|method| method.weight.is_some());
    let views: Vec<String> = views.map(|method| method.name.replace('_', " ")).collect();
    sentences.push(match (first.role, first.model) {
        (Role::Combined, _) if views.len() > 1 => format!(
            "A penalised linear model {} was fitted to each of {} views of a sample ({}), and their predictions were \
             blended with weights learnt from the training {group}s.",
            references.cite(HOERL),
            views.len(),
            in_prose(&views),
        ),
        (_, ClassifierKind::Ridge) => format!("The model was ridge regression {}.", references.cite(HOERL)),
        (_, ClassifierKind::Tree) => format!("The model was a decision tree on {}.", first.reads),
        (_, ClassifierKind::Svm) => format!("The model was a support vector machine on {}.", first.reads),
    });
    if findings.outcome.kind == OutcomeKind::Survival {
        sentences.push("Survival was modelled through its martingale residuals.".into());
    }
    if !findings.covariates.is_empty() {
        sentences.push(format!("The model also read {}.", in_prose(findings.covariates.iter().map(quoted))));
    }
    sentences
}

fn scattering(findings: &Findings, references: &mut References) -> Option<String> {
    let Some(PointFeaturiser { panel, domain, most_blocks, transform, .. }) =
        findings.featurisers[0].points()
    else {
        let (noun, work) =
            if findings.kind == Kind::Images { ("image", BRUNA) } else { ("recording", ANDEN) };
        return Some(format!(
            "Each {noun} was described by its wavelet scattering transform {}.",
            references.cite(work)
        ));
    };
    panel.markers.first()?;
    let points = if findings.are_cells { "cells" } else { "points" };
    let cloud = match domain {
        Domain::Blocks(size) => {
            let most = most_blocks
                .map_or(String::new(), |most| format!(" (at most {} per sample)", thousands(most)));
            format!("averaged over random blocks of {} {points}{most}", thousands(*size))
        }
        Domain::Whole => format!("on all its {points}"),
        Domain::Condensed(below) => format!("on fewer than {} centroids of its {points}", thousands(*below)),
        Domain::Shared(_) => "on one cloud that all samples share".into(),
        Domain::Graph(_) => "by the lazy walk on one graph that all samples share".into(),
    };
    Some(format!(
        "Each sample was described by the manifold scattering transform {}, to order {} with {}, {cloud}.",
        references.cite(CHEW),
        transform.scattering.order,
        counted(transform.scattering.moments, "moment"),
    ))
}

fn testing(findings: &Findings, references: &mut References) -> Vec<String> {
    let (group, is_cross_validated) = (terms::group(findings), findings.protocol.folds > 0);
    let measure = match findings.headline().metric {
        Measure::Auc => "the area under the ROC curve (AUC)".into(),
        Measure::Spearman => "Spearman's correlation".into(),
        Measure::CIndex => format!("Harrell's C-index {}", references.cite(HARRELL)),
    };
    let within = match (findings.protocol.is_paired, is_cross_validated) {
        (true, _) => format!(", comparing samples within each {group}"),
        (false, true) => ", comparing samples within each test fold".into(),
        (false, false) => String::new(),
    };
    let (permutations, citation) = (thousands(findings.protocol.permutations), references.cite(OJALA));
    let mut sentences =
        vec![protocol::validation(findings), format!("Predictions were scored by {measure}{within}.")];
    let refits = findings.methods.iter().map(|method| method.performance.refits).filter(|&refits| refits > 0);
    let refitted = thousands(refits.clone().max().unwrap_or(0));
    sentences.push(match is_cross_validated {
        true => format!(
            "Whatever was learnt from the outcome was learnt from training folds alone. The p-values come from up to \
             {refitted} permutations of the outcome that respect the {group}s, with the model fitted afresh to each \
             {citation}. The 95% intervals join a bootstrap of the {group}s to the spread of those permutations."
        ),
        false => format!("The p-value comes from {permutations} permutations of the outcome that respect the {group}s {citation}."),
    });
    if refits.min().is_some_and(|fewest| fewest < findings.protocol.permutations) {
        sentences.push(format!(
            "Where fewer than {permutations} permutations were fitted and none did as well, a smaller p-value came from \
             {permutations} shuffles of the outcome within one test fold."
        ));
    }
    if findings.gain_over_covariates.is_some() {
        let citation = references.cite(FREEDMAN);
        sentences.push(format!(
            "The gain over the covariates was tested by permuting what they leave of the outcome {citation}."
        ));
    }
    if findings.outcome.kind == OutcomeKind::Survival {
        sentences.push(
            "The halves with lower and higher predicted risk were compared by Kaplan-Meier curves and the log-rank test.".into(),
        );
    }
    sentences
}

fn biology(findings: &Findings, references: &mut References) -> Vec<String> {
    let mut sentences = Vec::new();
    let adjusted = if findings.covariates.is_empty() { "" } else { ", adjusted for the covariates" };
    if let Some(search) = &findings.search {
        sentences.push(format!(
            "To find populations, the abundance in each of {} of an atlas of all samples was tested against the \
             outcome{adjusted}, much as in co-varying neighbourhood analysis {}. The family-wise error was held to 5% by \
             the permutation distribution of the largest statistic {}.",
            counted(search.neighbourhoods, "neighbourhood"),
            references.cite(RESHEF),
            references.cite(WESTFALL),
        ));
    }
    if !findings.populations.is_empty() {
        sentences.push(
            "Neighbourhoods that passed were grouped into populations. Each gate is a path of at most four conditions \
             through a decision tree, and its precision and recall were measured on cells that the tree had not seen."
                .into(),
        );
    }
    if !findings.cell_types.is_empty() {
        sentences.push(format!(
            "The logarithm of each cell type's share, and any marker's mean within it, were tested against the \
             outcome{adjusted}, with the family-wise error of each of these two sets of tests held to 5% {}.",
            references.cite(WESTFALL),
        ));
    }
    sentences
}
