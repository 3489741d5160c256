//! What was made of the files' columns, and why.

use mscat::cells::{Note, Reason, Relabelling, Role, Topic, listed};

use crate::prose::counted;

/// What a column is used as.
pub fn role(role: Role) -> &'static str {
    match role {
        Role::Marker => "marker",
        Role::Technical => "technical",
        Role::Position => "position",
        Role::CellType => "cell type",
        Role::Unused => "not used",
    }
}

/// What a column is taken to be, as a phrase that follows "as".
pub fn reason(reason: &Reason) -> String {
    let phrase = match reason {
        Reason::Numbers => "numbers",
        Reason::Antibody => "an antibody",
        Reason::Asked => "asked for",
        Reason::Wildcard => "matching a wildcard",
        Reason::NotAsked => "not asked for",
        Reason::PanelFile => "the panel file says",
        Reason::Declared(kind) => return format!("declared by the file ({kind})"),
        Reason::Named(topic) => return format!("named for {}", subject(*topic)),
        Reason::Coordinates => "a shape's coordinates",
        Reason::Unstained => "a channel with no antibody",
        Reason::RawCopy => "the raw copy of a compensated or unmixed channel",
        Reason::OtherPulse => "the height or width of a pulse whose area is used",
        Reason::Repeated => "a repeat of an earlier name",
        Reason::Text => "text",
        Reason::Reserved => "a description of the samples",
        Reason::NoValues => "empty, or often not a finite number",
        Reason::RowNumbers => "row numbers",
        Reason::ConstantInSamples => "constant within each sample",
        Reason::NotShared => "missing from some samples",
        Reason::NeverMeasured => "only zeros in some samples, so not measured there",
    };
    phrase.into()
}

fn subject(topic: Topic) -> &'static str {
    match topic {
        Topic::Sample => "the sample",
        Topic::File => "the file",
        Topic::Patient => "the patient",
        Topic::Batch => "a batch",
        Topic::Date => "a date",
        Topic::Demographic => "a demographic",
        Topic::Outcome => "an outcome",
        Topic::Descriptive => "a description of the sample",
        Topic::Index => "an index",
        Topic::Position => "a position",
        Topic::CellType => "the cell type",
        Topic::Time => "time",
        Topic::Acquisition => "a detail of acquisition",
        Topic::Barcode => "a barcode or hashtag",
        Topic::Dna => "a DNA stain",
        Topic::Viability => "a viability stain",
        Topic::Beads => "beads",
        Topic::Autofluorescence => "autofluorescence",
        Topic::QualityFlag => "a quality flag",
        Topic::Embedding => "an embedding",
        Topic::Cluster => "a cluster",
    }
}

pub fn relabelling(Relabelling { detector, found, expected }: &Relabelling) -> String {
    format!("{detector} is labelled {found}, not {expected}")
}

/// A note on how files were read, as a sentence.
pub fn cell_note(note: &Note) -> String {
    match note {
        Note::SetAside { reason: why, columns } => {
            format!("Set aside as {}: {}.", reason(why), listed(columns))
        }
        Note::Lacking { samples } => format!(
            "Only the markers that every sample has are used. These samples lack some: {}.",
            listed(samples)
        ),
        Note::Relabelled { samples, example } => format!(
            "In {}, a marker has another label and was matched by its detector: {}. Check that it is the same \
             antibody, or leave it out with `markers`.",
            listed(samples),
            relabelling(example),
        ),
        Note::NonFinite { cells, samples } => format!(
            "Left out, for a value that is missing or not finite: {} of {}.",
            counted(*cells, "cell"),
            listed(samples),
        ),
        Note::Compensated => "The file was compensated by its spillover matrix.".into(),
        Note::AlreadyCompensated { markers } => format!(
            "No spillover matrix was applied to markers that are compensated or unmixed already: {}.",
            listed(markers)
        ),
        Note::AlreadyTransformed { markers } if markers.is_empty() => {
            "The values look transformed already, so no transform was applied. Give `transform` to apply one."
                .into()
        }
        Note::AlreadyTransformed { markers } => {
            format!("No transform was applied to markers that look transformed already: {}.", listed(markers))
        }
        Note::Standardised => "The columns are in unlike units, so each was divided by its spread.".into(),
        Note::Rescaled { divisor } => {
            format!("The values are very large or small, so all were divided by {divisor:e}.")
        }
        Note::RowsSumToOne => "Every row sums to 1 already, so log-l1 was not applied again.".into(),
        Note::NegativeValues => "The paper's log-l1 was not applied, since some values are negative.".into(),
        Note::DataSet { chosen, of } => {
            format!(
                "Of the file's {of} data sets, number {chosen} was read. Give `data_set` to read another."
            )
        }
    }
}
