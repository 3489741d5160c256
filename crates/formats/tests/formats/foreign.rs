//! Formats that are not read.

use mscat_formats::read_table;

use crate::{assert_refused, file, fixture, gzip};

#[test]
fn a_refusal_names_the_format_and_does_not_ask_for_csv() {
    let tar = [&[b'a'; 257][..], b"ustar\0"].concat();
    let loom = std::fs::read(fixture("simulated.loom")).unwrap();
    let files: [(&str, &[u8], &str); 15] = [
        ("", &gzip("X\n\0\0\0\x03"), "RDS"),
        ("", &loom, "loom"),
        (".csv", b"\xd0\xcf\x11\xe0\xa1\xb1", ".xls"),
        (".wav", b"ID3\x04\0\0", "MP3"),
        ("", b"OggS\0\x02", "Ogg"),
        ("", b"RIFX\0\0\0\x24WAVE", "RIFX"),
        ("", b"\0\0\0\x18ftypheic", "HEIF"),
        (".png", b"II*\0\x08\0", "TIFF"),
        (".obj", b"glTF\x02\0\0\0", "glTF"),
        (".gltf", b"{\"asset\": {}}", "glTF"),
        ("", b"PAR1\x15\x04", "Parquet"),
        (".npz", b"PK\x03\x04", ".npz"),
        ("", &gzip(tar), "tar"),
        (".wsp", b"<?xml version", "FlowJo"),
        ("", b"\x01\x02\0\x03", "not text"),
    ];
    for (suffix, content, name) in files {
        let cause = read_table(file(suffix, content)).unwrap_err().cause.to_string();
        assert!(cause.contains(name) && !cause.contains("CSV"), "{cause}");
    }
    assert_refused(read_table(tempfile::tempdir().unwrap()), "this is a folder");
}

#[test]
fn a_table_may_start_with_the_letters_of_a_format() {
    for name in ["ID3", "PAR1", "BM", "OggS", "fLaC", "glTF", "RIFX", "solid", "X"] {
        assert_eq!(read_table(file("", format!("{name},b\n1,2\n"))).unwrap().columns, [name, "b"]);
    }
}
