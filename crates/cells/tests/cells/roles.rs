//! What a column is.

use mscat_cells::Reason::{Antibody, Declared, Named, Numbers, OtherPulse, RawCopy, Unstained};
use mscat_cells::Role::{Marker, Technical, Unused};
use mscat_cells::{Preparation, Scale, Source, SparseMatrix, Topic};
use ndarray::s;

use crate::{Folder, counts, fluorescence, four, genes, inspect, noise, set_aside, table};

#[test]
fn each_name_has_its_topic() {
    use Topic::*;
    #[rustfmt::skip]
    let table: &[(Option<Topic>, &[&str])] = &[
        (Some(Sample), &["sample_id", "Sample Name", "SampleID", "orig.ident"]),
        (Some(File), &["file", "file_name", "OmiqFileIndex", "Image", "ImageNumber", "Image Location"]),
        (Some(Patient), &["patient_id", "Donor", "USUBJID"]),
        (Some(Batch), &["staining_batch", "Plate", "hospital", "slide_id"]),
        (Some(Date), &["date", "Acquisition Date"]),
        (Some(Demographic), &["Age", "sex", "BMI"]),
        (Some(Outcome), &["label", "condition", "pfs_time", "OS_months", "overall survival"]),
        (Some(Descriptive), &["timepoint", "Total Cells"]),
        (Some(Index), &["Object ID", "cell_id", "Unnamed: 0", "Orig_Row_Number", "Nuclei_ObjectNumber", "WellNo"]),
        (Some(Position), &[
            "x", "Centroid X µm", "Centroid.Y..m", "Centroid X px", "Cell X Position", "centroid-0", "Pos_X", "X_centroid",
            "Location_Center_X", "Cells_Location_Center_Y", "CenterX_global_px", "center_x", "XMin", "array_row",
        ]),
        (Some(CellType), &["cell_type", "Phenotype", "Classification", "predicted.celltype.l2"]),
        (Some(Time), &["Time", "Time (102.40 sec.)"]),
        (Some(Acquisition), &["Event_length", "Residual", "HDR-T", "190BCKG"]),
        (Some(Barcode), &["BC1", "CD45_barcode", "Hashtag2", "HTO-3"]),
        (Some(Dna), &["DNA1", "DAPI", "Nucleus Hoechst Mean"]),
        (Some(Viability), &["Live/Dead", "L/D Aqua", "7-AAD", "ViaKrome 808", "PI", "ViViD", "Zombie NIR", "ViaDye Red"]),
        (Some(Beads), &["EQ beads", "beadDist"]),
        (Some(Autofluorescence), &["AF", "Autofluorescence Mean"]),
        (Some(QualityFlag), &["GoodVsBad", "remove_from_all", "PeacoQC", "doublet_score", "nCount_RNA", "Confidence"]),
        (Some(Embedding), &["tSNE1", "UMAP_2", "EmbedSOM1", "PHATE_1", "PaCMAP_1", "TriMap 2"]),
        (Some(Cluster), &["FlowSOM_metacluster", "leiden", "seurat_clusters"]),
        (None, &[
            "CD3", "HLA-BC", "H-2Ld", "DNAM-1", "DNA-PKcs", "Clusterin", "Id2", "PI3K", "BCL2", "Phosphate", "FLAG", "Helios",
            "Granzyme A", "PC1", "Area", "FSC-A", "Ym1", "x0", "CD132 or blank", "AF647", "BC96",
        ]),
    ];
    for (topic, names) in table {
        names.iter().for_each(|name| assert_eq!(Topic::of(name), *topic, "{name}"));
    }
    assert_eq!(Sample.first(&["library", "age", "sample_id"]), Some("sample_id"));
    assert_eq!(File.first(&["Image", "file_name"]), Some("file_name"));
}

#[test]
fn each_channel_has_its_role_and_reason() {
    #[rustfmt::skip]
    let flow = vec![
        ("FSC-A", Marker, Numbers), ("FSC-H", Marker, Numbers), ("B1-A|CD3", Marker, Antibody),
        ("B1-H|CD3", Unused, OtherPulse), ("B2-A|CD25 (BC96)", Marker, Antibody), ("DAPI-A|CD4 BUV496", Marker, Antibody),
        ("7-AAD-A|CD8 PerCP-Cy5.5", Marker, Antibody), ("Live Dead Blue-A|TCRgd", Marker, Antibody),
        ("B3-A|ViaKrome 808", Technical, Named(Topic::Viability)), ("PI-A", Technical, Named(Topic::Viability)),
        ("Hoechst Blue-A", Technical, Named(Topic::Dna)), ("AF-A", Technical, Named(Topic::Autofluorescence)),
        ("GoodVsBad", Unused, Named(Topic::QualityFlag)), ("PHATE_1|dim 1", Unused, Named(Topic::Embedding)),
        ("PE-A|CD19", Unused, RawCopy), ("FJComp-PE-A|CD19", Marker, Antibody), ("GFP-A", Marker, Numbers),
    ];
    #[rustfmt::skip]
    let mass = vec![
        ("Time", Technical, Named(Topic::Time)), ("Center", Technical, Named(Topic::Acquisition)),
        ("Pd102Di|102Pd", Technical, Named(Topic::Barcode)), ("Ba138Di|138Ba", Technical, Unstained),
        ("Ce140Di|EQ beads", Technical, Named(Topic::Beads)), ("Nd142Di|142Nd_DNAM-1", Marker, Antibody),
        ("Ir191Di|191Ir", Technical, Named(Topic::Dna)), ("Pt196Di|CD45", Marker, Antibody),
        ("Cd114Di|114Cd_CD114", Marker, Antibody), ("CD4(Nd145)Dd", Marker, Numbers), ("Er168Di", Technical, Unstained),
        ("sample_id", Unused, Named(Topic::Sample)),
    ];
    let folder = Folder::new();
    for expected in [flow, mass] {
        let channels: Vec<&str> = expected.iter().map(|row| row.0).collect();
        let found =
            inspect(&four(|seed| folder.fcs(&channels, "", &fluorescence(50, channels.len(), seed)))).columns;
        for (found, (channel, role, reason)) in found.into_iter().zip(expected) {
            assert_eq!((found.role, found.reason), (role, reason), "{channel}");
        }
    }
}

#[test]
fn a_lone_file_gives_its_antibodies() {
    let channels = [
        "B1-A|CD3",
        "B2-A|CD25 (BC96)",
        "B3-A|pSTAT3 (Y705)",
        "B4-A|PI",
        "AF-A",
        "remove_from_all",
        "EmbedSOM1",
    ];
    let source = Folder::new();
    let (points, notes) =
        Preparation::default().read(&source.fcs(&channels, "", &fluorescence(20, 7, 0))).unwrap();
    assert_eq!(points.columns, ["CD3", "CD25", "pSTAT3 (Y705)"]);
    assert_eq!(set_aside(&notes, Named(Topic::Viability)), ["PI [B4-A]"]);
}

#[test]
fn a_declared_type_outranks_the_name() {
    let folder = Folder::new();
    let read = |channels: &[&str], types: &[&str]| {
        let keywords: String =
            (1..).zip(types).map(|(number, kind)| format!("$P{number}TYPE/{kind}/")).collect();
        Preparation::default()
            .read(&folder.fcs(channels, &keywords, &fluorescence(20, channels.len(), 0)))
            .unwrap()
    };
    let (points, notes) = read(
        &["T", "FITC-A", "Spot", "Region", "Odd"],
        &["Time", "Raw Fluorescence", "Index", "Classification", "Other"],
    );
    assert_eq!(points.columns, ["FITC-A"]);
    assert_eq!(set_aside(&notes, Declared("Time".into())), ["T"]);
    let (points, _) = read(
        &["Det1", "Site", "Zombie-A"],
        &["Raw_Fluorescence", "Unmixed_Fluorescence", "Unmixed_Fluorescence"],
    );
    assert_eq!(points.columns, ["Site"]);
}

#[test]
fn only_one_kind_of_feature_is_used() {
    let names = |extra: [&str; 2]| genes(120).into_iter().chain(extra.map(String::from)).collect::<Vec<_>>();
    let sample = |extra, types: Option<[&str; 2]>, seed| {
        let source = Source::from(mscat_cells::Points::named(names(extra), counts(40, 122, seed)));
        let types = types.map(|[first, second]| {
            (0..122).map(|column| if column < 120 { first } else { second }.into()).collect()
        });
        types.into_iter().fold(source, Source::with_feature_types)
    };
    let plain = four(|seed| {
        mscat_cells::Points::named(genes(120), counts(40, 122, seed).slice(s![.., ..120]).to_owned()).into()
    });
    for (extra, types) in [
        (["A", "B"], Some(["Gene Expression", "Antibody Capture"])),
        (["A", "B"], Some(["Gene Expression", "CRISPR Guide Capture"])),
        (["A", "B"], Some(["Antibody Capture", "Multiplexing Capture"])),
        (["Hashtag1", "HTO_2"], None),
    ] {
        let mixed = inspect(&four(|seed| sample(extra, types, seed)));
        assert_eq!(mixed.panel.names(), genes(120));
        assert_eq!(mixed.samples[2].pool, inspect(&plain).samples[2].pool);
    }
}

#[test]
fn a_cytometers_many_channels_are_not_genes() {
    let detectors: Vec<String> =
        (0..120).map(|at| format!("{}CH{}-A", 355 + 50 * (at / 24), 1 + at % 24)).collect();
    let mut channels: Vec<&str> = detectors.iter().map(String::as_str).collect();
    let folder = Folder::new();
    for sources in [
        four(|seed| folder.fcs(&channels, "", &fluorescence(60, 120, seed))),
        four(|seed| table(&channels, fluorescence(60, 120, seed))),
    ] {
        let panel = inspect(&sources).panel;
        assert_eq!((panel.markers.len(), panel.components), (120, 0));
        assert!(matches!(panel.scale, Scale::Arcsinh { cofactor: 150.0, .. }));
    }
    channels.extend(["FITC-A", "PE-A|CD4"]);
    let unmixed = inspect(&four(|seed| {
        folder.fcs(&channels, "SPILL/2,FITC-A,PE-A,1,0.1,0,1/", &fluorescence(60, 122, seed))
    }));
    assert_eq!(
        (unmixed.panel.names(), set_aside(&unmixed.notes, RawCopy).len()),
        (vec!["FITC-A".into(), "CD4".into()], 120)
    );
}

#[test]
fn a_repeated_gene_gets_one_warning() {
    let mut names = genes(150);
    names[1] = "G0".into();
    let sample = |seed| {
        let values = counts(30, 150, seed).into_iter().collect();
        let indices = (0..30).flat_map(|_| 0..150).collect();
        SparseMatrix::new(names.clone(), 150, (0..=30).map(|row| 150 * row).collect(), indices, values)
            .unwrap()
            .into()
    };
    let inspection = inspect(&four(sample));
    assert_eq!(inspection.panel.markers.len(), 149);
    assert_eq!(inspection.notes.iter().filter(|note| note.is_warning()).count(), 1, "{:?}", inspection.notes);
}

#[test]
fn row_numbers_and_a_value_per_sample_are_no_markers() {
    let sample = |seed| {
        let mut values = noise(40, 4, seed);
        values.column_mut(1).indexed_iter_mut().for_each(|(row, value)| *value = 1.0 + row as f64);
        values.column_mut(2).fill(seed as f64);
        table(&["CD3", "n", "dose", "CD4"], values)
    };
    assert_eq!(inspect(&four(sample)).panel.names(), ["CD3", "CD4"]);
}
