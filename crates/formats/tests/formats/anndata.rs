use mscat_formats::{AnnData, Slot, TableFile, read_table};
use ndarray::{Array2, array};

use crate::{assert_refused, file, fixture, mutation};

const FILES: [&str; 3] = ["simulated_plain.h5ad", "simulated_gzip.h5ad", "simulated_lzf.h5ad"];

fn count(cell: usize, gene: usize) -> f64 {
    if (cell + gene).is_multiple_of(3) { (10 * cell + gene) as f64 } else { 0.0 }
}

#[test]
fn every_storage_gives_the_chosen_rows_and_columns() {
    let (rows, columns) = ([59, 3, 4, 3, 0, 31], [4, 0, 2, 0]);
    let expected = Array2::from_shape_fn((6, 4), |(row, column)| count(rows[row], columns[column]));
    for name in FILES {
        for slot in [Slot::X, Slot::Layer("dense".into()), Slot::Layer("csc".into())] {
            let data = AnnData::open(fixture(name), &slot).unwrap();
            assert_eq!((data.rows(), data.find("GENE3").unwrap()), (60, 3));
            // Cohorts read their samples from one open file on many threads.
            let values =
                std::thread::scope(|scope| scope.spawn(|| data.read(&rows, &columns)).join().unwrap());
            assert_eq!(values.unwrap(), expected, "{name} {slot:?}");
            let mut seen = Vec::new();
            data.for_each_nonzero(&[0, 2], |row, column, value| seen.push((row, column, value as u32)))
                .unwrap();
            seen.sort_unstable();
            assert_eq!(seen, [(0, 3, 3), (1, 1, 21), (1, 4, 24)]);
        }
        let raw = AnnData::open(fixture(name), &Slot::Raw).unwrap();
        assert_eq!(raw.read(&[2], &[raw.find("gene1").unwrap()]).unwrap(), array![[21.0]]);
        let pca = AnnData::open(fixture(name), &Slot::Obsm("X_pca".into())).unwrap();
        assert_eq!(pca.read(&[7, 8], &[0]).unwrap(), array![[3.5], [4.0]]);
        assert_refused(pca.read(&[7], &[1]), "row 8, column \"x1\": NaN");
    }
}

#[test]
fn annotations_of_every_type_are_text() {
    for name in FILES {
        let data = AnnData::open(fixture(name), &Slot::X).unwrap();
        assert_eq!(data.row_names().unwrap()[59], "cell59");
        let first_two: Vec<_> =
            data.obs_columns().iter().map(|name| data.obs(name).unwrap()[..2].join("|")).collect();
        assert_eq!(first_two, ["|s1", "é0|é1", "0|0.1", "True|False", "|1"]);
        assert_refused(data.obs("patient"), "the file has \"sample\", \"barcode\"");
    }
}

#[test]
fn it_opens_as_a_table() {
    let table = read_table(fixture(FILES[2])).unwrap();
    assert_eq!(table.values, Array2::from_shape_fn((60, 5), |(cell, gene)| count(cell, gene)));
    let file = TableFile::open(fixture(FILES[2])).unwrap();
    let [depth, gene, sample] = ["depth", "gene1", "sample"].map(|name| file.find(name).unwrap());
    let table = file.read(&[depth, gene], &[sample]).unwrap();
    assert_eq!((table.values.row(5), table.text[0].values[5].as_str()), (array![0.5, 51.0].view(), "s2"));
}

#[test]
fn a_missing_matrix_and_a_truncated_file_are_named() {
    let missing = AnnData::open(fixture(FILES[0]), &Slot::Layer("counts".into()));
    assert_refused(
        missing.map(drop),
        "\"layers/counts\" is missing; the file has \"X\", \"raw/X\", \"layers/",
    );
    let whole = std::fs::read(fixture(FILES[0])).unwrap();
    assert_refused(read_table(file(".h5ad", &whole[..whole.len() / 4])), "truncated");
}

#[test]
fn damaged_files_do_not_panic() {
    let original = std::fs::read(fixture(FILES[2])).unwrap();
    mutation::survives(".h5ad", &[&original], |path| read_table(path).is_ok());
}

/// The counts of `generate.py`'s small files.
pub fn small_counts() -> Array2<f64> {
    array![[1., 0., 2.], [0., 0., 0.], [3., 4., 5.], [0., 6., 0.]]
}

pub fn read_small(data: &AnnData) -> Array2<f64> {
    data.read(&[0, 1, 2, 3], &[0, 1, 2]).unwrap()
}

fn awkward(layer: &str) -> mscat_formats::Result<AnnData> {
    let slot = if layer.is_empty() { Slot::X } else { Slot::Layer(layer.into()) };
    AnnData::open(fixture("simulated_awkward.h5ad"), &slot)
}

#[test]
fn repeated_sparse_entries_are_summed_before_they_are_seen() {
    for layer in ["", "csc"] {
        let data = awkward(layer).unwrap();
        assert_eq!((read_small(&data), data.is_by_column()), (small_counts(), layer == "csc"));
        let mut seen = Vec::new();
        data.for_each_nonzero(&[0, 1, 2, 3], |row, column, value| seen.push(((row, column), value))).unwrap();
        seen.sort_by_key(|&(place, _)| place);
        let counts = small_counts();
        let nonzero = counts.indexed_iter().filter(|&(_, &value)| value != 0.0);
        assert_eq!(seen, nonzero.map(|(place, &value)| (place, value)).collect::<Vec<_>>());
    }
}

#[test]
fn long_identifiers_stay_apart() {
    let data = awkward("").unwrap();
    let spelt =
        |first: i128, step: i128| Vec::from_iter((0..4).map(|cell| (first + step * cell).to_string()));
    assert_eq!(data.obs("signed").unwrap(), spelt(-(1 << 60), -1));
    assert_eq!(data.obs("unsigned").unwrap(), spelt(1 << 63, 1));
    assert_eq!(data.obs("barcode").unwrap(), spelt(1 << 55, 1));
    assert_eq!(data.obs("nullable").unwrap(), ["36028797018963969", "", "1", "2"]);
}

#[test]
fn chunks_are_read_rightly_or_refused() {
    for layer in ["zstd", "tall", "endless"] {
        assert_eq!(read_small(&awkward(layer).unwrap()), small_counts(), "{layer}");
    }
    assert_refused(awkward("wide").map(drop), "\"layers/wide\" has a maxshape wider than its shape");
}

#[test]
fn genes_have_their_symbols_and_types() {
    let data = awkward("").unwrap();
    assert_eq!(["cd8a", "E2"].map(|name| data.find(name).unwrap()), [1, 1]);
    let last = &data.columns()[2];
    assert_eq!((last.label.as_deref(), last.declared.as_deref()), (None, Some("Antibody Capture")));
}

#[test]
fn infinity_is_an_error_or_on_request_nan() {
    let data = awkward("infinite").unwrap();
    assert_eq!(data.read(&[2], &[0, 2]).unwrap(), array![[3.0, 5.0]]);
    assert_refused(data.read(&[2], &[1]), "row 3, column \"E2\": inf");
    let data = data.allow_missing();
    let mut seen = Vec::new();
    data.for_each_nonzero(&[2], |_, _, value| seen.push(value.is_nan())).unwrap();
    assert_eq!(seen, [false, true, false]);
    let table = TableFile::from(data);
    let nullable = table.find("nullable").unwrap();
    let missing = table.read(&[1, nullable], &[]).unwrap().values.mapv(f64::is_nan);
    assert_eq!(missing, array![[false, false], [false, true], [true, false], [false, false]]);
}

#[test]
fn members_may_be_numbered_as_anndata_0_14_does() {
    let path = fixture("simulated_numbered.h5ad");
    let data = AnnData::open(&path, &Slot::Layer("twice/raw".into())).unwrap();
    assert_eq!(read_small(&data), 2.0 * small_counts());
    assert_eq!(data.find("E3").unwrap(), 2);
    assert_eq!(data.obs_columns(), ["dose/kg"]);
    assert_eq!(data.obs("dose/kg").unwrap(), ["x", "x", "y", "y"]);
    assert_eq!(data.row_names().unwrap(), ["a", "b", "c", "d"]);
    mutation::survives("", &[&std::fs::read(path).unwrap()], |path| read_table(path).is_ok());
}

#[test]
fn a_damaged_zstd_chunk_does_not_panic() {
    let whole = std::fs::read(fixture("simulated_awkward.h5ad")).unwrap();
    let start = whole.windows(4).position(|bytes| bytes == b"\x28\xb5\x2f\xfd").unwrap();
    let (before, chunk) = whole.split_at(start);
    mutation::survives("", &[&chunk[..40]], |path| {
        let mut damaged = std::fs::read(path).unwrap();
        damaged.resize(40, 0);
        let path = file("", [before, &damaged, &chunk[40..]].concat());
        AnnData::open(&path, &Slot::Layer("zstd".into())).and_then(|data| data.read(&[0, 3], &[0])).is_ok()
    });
}

#[test]
fn a_slot_is_saved_in_lower_case() {
    let slots = [Slot::default(), Slot::Raw, Slot::Layer("counts".into()), Slot::Obsm("X_pca".into())];
    assert_eq!(serde_json::to_string(&slots).unwrap(), r#"["x","raw",{"layer":"counts"},{"obsm":"X_pca"}]"#);
}
