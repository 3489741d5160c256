//! The table that gives a name its topic.

use super::topic::Topic::{self, *};

/// How a pattern is held against a name. Letter case, punctuation and spaces never count.
#[derive(Clone, Copy)]
pub(super) enum Fit {
    /// It is the whole name, or is followed by `id`, `name`, `number` or the like.
    Name,
    /// It is the whole name, or is followed by digits.
    Numbered,
    /// It is a run of letters in the name.
    Word,
    /// It is the name's last word.
    LastWord,
    /// It ends the name.
    Ending,
    /// It is anywhere in the name.
    Part,
}

use Fit::*;

/// The first row that fits decides. `None` is for antigens and clones whose names hold another row's word. Within a topic, the
/// earlier pattern makes the likelier column. Positions have [a table of their own](super::position).
#[rustfmt::skip]
pub(super) const PATTERNS: &[(Option<Topic>, Fit, &[&str])] = &[
    (None, Ending, &["clusterin"]),
    (None, Part, &["hla", "h2ld", "dnapk", "dnapol", "dnalig", "dnatop", "dnameth", "dnadamage", "bc96"]),

    (Some(Sample), Name, &["sample", "specimen", "biosample", "origident", "library"]),
    (Some(File), Name, &[
        "file", "filepath", "fcsfile", "fcs", "path", "omiqfileindex", "fileindex", "image", "imagelocation", "imagefile",
    ]),
    (Some(Patient), Name, &[
        "patient", "donor", "subject", "individual", "participant", "person", "pid", "ptid", "usubjid", "animal", "mouse",
        "speaker",
    ]),
    (Some(Date), Name, &["date", "acquisitiondate", "rundate", "dateacquired", "dateofacquisition", "stainingdate"]),
    (Some(Batch), Name, &[
        "run", "plate", "lane", "pool", "site", "centre", "hospital", "slide", "tma", "lab", "operator", "instrument",
        "cytometer", "experiment", "study", "center",
    ]),
    (Some(Batch), Part, &["batch"]),
    (Some(Demographic), Name, &["age", "sex", "gender", "bmi", "race", "ethnicity"]),
    (Some(Outcome), Name, &[
        "label", "class", "condition", "outcome", "response", "responder", "status", "diagnosis", "disease", "severity",
        "event", "censored", "relapse", "recurrence", "progression", "death", "os", "ostime", "osdays", "osmonths", "osevent",
        "osstatus", "died", "dead", "deceased", "vitalstatus",
    ]),
    (Some(Outcome), Word, &["survival", "pfs", "dfs", "rfs", "efs"]),
    (Some(Descriptive), Name, &[
        "treatment", "therapy", "timepoint", "visit", "day", "week", "stage", "grade", "tissue", "replicate", "cells",
        "ncells", "cellcount", "totalcells", "data", "notes", "comment", "comments", "group", "tissuecategory",
    ]),

    (Some(CellType), Name, &["celltype", "celltypes", "phenotype", "classification", "cellclass", "celllabel", "population"]),
    (Some(CellType), Part, &["celltype", "cellontologyclass"]),
    (Some(Embedding), Part, &["tsne", "visne", "optsne", "umap", "embedsom", "pacmap", "trimap", "diffmap"]),
    (Some(Embedding), Word, &["phate", "isomap", "pseudotime", "wanderlust"]),
    (Some(Cluster), Part, &["cluster", "flowsom", "somnode", "phenograph", "leiden", "louvain", "xshift", "omiq"]),
    (Some(Cluster), Name, &["pop", "gate"]),
    (Some(QualityFlag), Part, &[
        "goodvsbad", "removefrom", "flowai", "flowcut", "flowclean", "peacoqc", "doublet", "ncount", "nfeature", "ngenes",
        "totalcounts", "pctcounts", "percentmt", "percentmito", "negprb", "negcontrol", "detectionprobability",
    ]),
    (Some(QualityFlag), Word, &["qc", "outlier"]),
    (Some(QualityFlag), Name, &["confidence", "saturated", "singlet", "singlets"]),

    (Some(Time), Word, &["time"]),
    (Some(Time), Part, &["timestamp"]),
    (Some(Barcode), Word, &["bc", "hto", "cmo"]),
    (Some(Barcode), Part, &["barcod", "hashtag"]),
    (Some(Viability), Word, &[
        "live", "dead", "ld", "zombie", "aad", "fvd", "fvs", "ghost", "sytox", "vivid", "propidium", "helix",
    ]),
    (Some(Viability), Part, &["viab", "viakrome", "viadye", "cisplatin", "livedead", "topro"]),
    (Some(Viability), Name, &["pi", "aqua", "ld"]),
    (Some(Dna), Word, &["dna", "iridium", "intercalator", "dapi", "draq", "hoechst"]),
    (Some(Beads), Word, &["bead", "beads", "eq"]),
    (Some(Beads), Part, &["beaddist"]),
    (Some(Autofluorescence), Part, &["autofluor"]),
    (Some(Autofluorescence), Name, &["af", "af1", "af2", "af3", "autofl"]),
    (Some(Acquisition), Word, &["bckg", "hdr"]),
    (Some(Acquisition), Part, &["eventlength", "celllength"]),
    (Some(Acquisition), Name, &["length", "width", "offset", "residual", "amplitude"]),
    (Some(Acquisition), Numbered, &["blank", "empty", "unused"]),

    (Some(Index), Name, &["", "index", "idx", "row", "rownames", "cell", "object", "well", "fov", "roi", "core", "section", "scene", "fieldofview", "parent"]),
    // Id2 is a protein, so the word must end the name.
    (Some(Index), LastWord, &["id", "idx", "row", "node"]),
    (Some(Index), Ending, &["index", "rownumber", "objectnumber", "imagenumber", "eventnumber", "originalid"]),
    (Some(Index), Numbered, &["unnamed"]),
];
