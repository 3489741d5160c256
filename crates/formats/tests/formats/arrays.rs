use mscat_formats::{read_array, read_table, write_npy};
use ndarray::{Array, array};

use crate::{assert_refused, file, gzip, public_data};

pub fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

pub const IDX: &[u8] = &[0, 0, 0x0b, 2, 0, 0, 0, 1, 0, 0, 0, 2, 0xff, 0xfe, 1, 0];

#[test]
fn number_types_and_orders_are_decoded() {
    for (descr, data, expected) in [
        ("|u1", &[200, 1][..], [200.0, 1.0]),
        ("|b1", &[0, 1], [0.0, 1.0]),
        (">i2", &[0xff, 0xfe, 1, 0], [-2.0, 256.0]),
        ("<i8", &[(-5_i64).to_le_bytes(), 7_i64.to_le_bytes()].concat(), [-5.0, 7.0]),
        ("<f2", &[0, 0xbe, 1, 0], [-1.5, 2_f64.powi(-24)]),
        (">f4", &[0.25_f32.to_be_bytes(), 3_f32.to_be_bytes()].concat(), [0.25, 3.0]),
    ] {
        let table = read_table(file("", npy(descr, "False", "(2,)", data))).unwrap();
        assert_eq!(table.values, array![[expected[0]], [expected[1]]], "{descr}");
    }
    let fortran = read_table(file("", gzip(npy("|u1", "True", "(2, 3)", &[1, 2, 3, 4, 5, 6])))).unwrap();
    assert_eq!(fortran.values, array![[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]]);
    assert_eq!(read_array(file("", IDX)).unwrap(), array![[-2.0, 256.0]].into_dyn());
}

#[test]
fn a_written_batch_reads_back() {
    let batch =
        Array::from_shape_fn((3, 5, 40, 50), |(a, b, c, d)| (a * 1000 + b * 100 + c) as f64 / (d + 1) as f64);
    let mut bytes = Vec::new();
    write_npy(&mut bytes, batch.t()).unwrap();
    assert_eq!((bytes.len() - 8 * batch.len()) % 64, 0);
    let path = file(".npy", bytes);
    assert_eq!(read_array(&path).unwrap(), batch.t().into_dyn());
    assert_refused(read_table(&path), "shape [50, 40, 5, 3]");
}

#[test]
fn bad_arrays_are_refused() {
    let huge = npy("<f8", "False", "(1000000000, 1)", &[0; 8]);
    assert_refused(read_array(file("", &huge)), "truncated");
    assert_refused(read_array(file("", gzip(&huge))), "truncated");
    assert_refused(
        read_array(file("", gzip(npy("<f8", "False", "(9999999999, 9999999999)", &[])))),
        "truncated",
    );
    assert_refused(read_array(file("", npy("|O", "False", "(1,)", &[]))), "type is \"|O\"");
    assert_refused(read_array(file("", npy("<f8", "False", "(0, 3)", &[]))), "empty");
    let nan =
        file("", npy("<f4", "False", "(2, 2)", &[0.0, 0.0, f32::NAN, 0.0].map(f32::to_le_bytes).concat()));
    assert_refused(read_table(&nan), "row 2, column \"x0\": NaN");
    assert_refused(read_array(&nan), "row 2, column \"1\": NaN");
}

#[test]
#[ignore = "needs MSCAT_DATA"]
fn mnist_opens() {
    let labels = read_array(public_data("mnist/t10k-labels-idx1-ubyte.gz")).unwrap();
    assert_eq!(labels.as_slice().unwrap()[..5], [7.0, 2.0, 1.0, 0.0, 4.0]);
    assert_eq!(read_array(public_data("mnist/t10k-images-idx3-ubyte.gz")).unwrap().shape(), [10_000, 28, 28]);
}
