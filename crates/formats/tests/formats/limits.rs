//! Small files that would cost a great deal.

use std::fs::{self, File};

use mscat_formats::{AnnData, Slot, read_array, read_bytes, read_image, read_lines, read_shape, read_table};

use crate::{arrays, assert_refused, file, fixture, gzip};

#[test]
fn every_reader_stops_a_gzip_bomb() {
    // Gzipped files may be joined, so each of these expands to two gigabytes.
    let blanks = gzip(" ".repeat(2 << 20)).repeat(1000);
    let bomb = |suffix: &str, start: &[u8]| file(suffix, [gzip(start), blanks.clone()].concat());
    let (rows, limit) = (format!("1{}\n", " ".repeat(1023)).repeat(2048), "limit of 400 times");
    for start in [rows.as_bytes(), b"a", b"FCS3.1    ", &arrays::npy("|u1", "False", "(1000000000,)", &[])] {
        assert_refused(read_table(bomb("", start)), limit);
    }
    assert_refused(read_shape(bomb(".obj.gz", b"v 0 0 0")), limit);
    assert_refused(read_image(bomb("", b"\x89PNG")), limit);
    assert_refused(read_lines(bomb("", b"CD4")), limit);
    assert_refused(read_bytes(bomb("", b"{")), limit);
}

#[test]
fn endless_lines_and_vast_arrays_are_refused() {
    assert_refused(read_table(file("", "1,".repeat(5 << 20))), "limit of 4194304 columns");
    assert_refused(read_table(file("", "1\n".repeat(99) + &" ".repeat(129 << 20))), "bytes in a line");
    let vast = file("", arrays::npy("|u1", "False", "(1073741825,)", &[]));
    File::options().write(true).open(&vast).unwrap().set_len(1 << 31).unwrap();
    assert_refused(read_array(&vast), "limit of 1073741824 values");
}

#[test]
fn anndata_may_claim_no_more_than_its_size_allows() {
    for slot in [Slot::X, Slot::Layer("tall".into())] {
        assert_refused(
            AnnData::open(fixture("simulated_hollow.h5ad"), &slot).map(drop),
            "limit of 400 times",
        );
    }
}

#[test]
fn flac_may_expand_no_more_than_gzip() {
    assert_refused(mscat_formats::read_recording(fixture("long_silence.flac")), "limit of 400 times");
}

#[test]
fn a_png_that_claims_a_vast_size_is_refused() {
    let mut bytes = fs::read(fixture("grey.png")).unwrap();
    bytes[16..24].copy_from_slice(&[0, 1, 0, 0, 0, 1, 0, 0]);
    let mut checksum = flate2::Crc::new();
    checksum.update(&bytes[12..29]);
    bytes[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    assert_refused(read_image(file("", bytes)), "limit of 67108864 pixels");
}
