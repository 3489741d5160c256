//! The files and folders of 10x Genomics.

use std::fs;

use mscat_formats::{AnnData, Format, Slot, read_table};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

use crate::anndata::{read_small, small_counts};
use crate::{assert_refused, file, fixture, gzip, mutation};

const BANNER: &str = "%%MatrixMarket matrix coordinate integer general\n";
const MATRIX: &str = "%%MatrixMarket matrix coordinate integer general\n%metadata_json: {}\n3 4 6\n\
    3 1 2\n1 1 1\n3 3 5\n2 3 4\n1 3 3\n2 4 6\n";
const FEATURES: &str = "E1\tCD4\tGene Expression\nE2\tCD8A\tGene Expression\nE3\tE3\tAntibody Capture\n";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for &(name, text) in files {
        fs::write(folder.path().join(name), if name.ends_with(".gz") { gzip(text) } else { text.into() })
            .unwrap();
    }
    folder
}

#[test]
fn every_layout_gives_the_same_cells() {
    let barcodes = "a\nb\nc\nd\n";
    let v3 =
        folder(&[("matrix.mtx.gz", MATRIX), ("features.tsv.gz", FEATURES), ("barcodes.tsv.gz", barcodes)]);
    let genes = "E1\tCD4\r\nE2\tCD8A\r\nE3\tE3";
    let v2 = folder(&[
        ("matrix.mtx", MATRIX),
        ("._matrix.mtx", "?"),
        ("genes.tsv", genes),
        ("barcodes.tsv", barcodes),
    ]);
    let geo = folder(&[
        ("GSM1_matrix.mtx.gz", MATRIX),
        ("GSM1_features.tsv", FEATURES),
        ("GSM1_barcodes.tsv.gz", barcodes),
        ("GSM2_matrix.mtx.gz", BANNER),
    ]);
    for (path, declared) in [
        (fixture("simulated_tenx_v3.h5"), Some("Antibody Capture")),
        (fixture("simulated_tenx_v2.h5"), None),
        (v3.path().to_owned(), Some("Antibody Capture")),
        (v2.path().to_owned(), None),
        (geo.path().join("GSM1_matrix.mtx.gz"), Some("Antibody Capture")),
    ] {
        assert!(Format::of(&path).unwrap().is_anndata());
        let data = AnnData::open(&path, &Slot::X).unwrap();
        assert_eq!(read_small(&data), small_counts());
        assert_eq!(data.row_names().unwrap(), ["a", "b", "c", "d"]);
        assert_eq!(data.find("CD8A").unwrap(), 1);
        assert_eq!(data.columns()[2].declared.as_deref(), declared);
        assert_eq!(read_table(&path).unwrap().columns, ["E1", "E2", "E3"]);
        assert_refused(AnnData::open(&path, &Slot::Raw).map(drop), "\"raw/X\" is missing");
    }
    assert_refused(read_table(geo.path()), "holds 2 10x matrices");
}

#[test]
fn random_entries_in_any_order_add_up() {
    let mut random = ChaCha8Rng::seed_from_u64(5);
    for _ in 0..100 {
        let mut expected = Array2::<f64>::zeros((random.gen_range(1..9), random.gen_range(1..9)));
        let (cells, genes) = expected.dim();
        let entries = random.gen_range(0..40);
        let mut text = format!("{BANNER}{genes} {cells} {entries}\n");
        for _ in 0..entries {
            let place = (random.gen_range(0..cells), random.gen_range(0..genes));
            let count = random.gen_range(0..9);
            expected[place] += f64::from(count);
            text += &format!("{} {} {count}\n", place.1 + 1, place.0 + 1);
        }
        assert_eq!(read_table(folder(&[("matrix.mtx", &text)])).unwrap().values, expected);
    }
}

#[test]
fn truncated_inconsistent_and_vast_matrices_are_refused() {
    let read = |text: &str| read_table(file("_matrix.mtx", text));
    (BANNER.len()..MATRIX.len() - 1).for_each(|length| assert_refused(read(&MATRIX[..length]), "truncated"));
    for (from, to, expected) in [
        ("2 4 6", "2 5 6", "line 9: the index 5 is outside 1 to 4"),
        ("3 1 2", "0 1 2", "the index 0 is outside"),
        ("3 1 2", "3 1 2 7", "line 4"),
        ("general", "symmetric", "symmetric"),
        ("3 4 6", "3 60000000 6", "limit of 400 times"),
        ("3 4 6", "3 99999999999 6", "limit of 67108864 cells"),
        ("3 4 6", "3 4 99999999999", "limit of 1073741824 values"),
    ] {
        assert_refused(read(&MATRIX.replace(from, to)), expected);
    }
    for (list, expected) in [("genes.tsv", "but 1 features"), ("barcodes.tsv", "1 cells are listed")] {
        let folder = folder(&[("matrix.mtx", MATRIX), (list, "a\n")]);
        assert_refused(read_table(folder.path()), expected);
    }
    let whole = fs::read(fixture("simulated_tenx_v3.h5")).unwrap();
    assert_refused(read_table(file("", &whole[..whole.len() - 9])), "truncated");
    mutation::survives("", &[&whole], |path| read_table(path).is_ok());
    mutation::survives("_matrix.mtx", &[MATRIX.as_bytes()], |path| read_table(path).is_ok());
}
