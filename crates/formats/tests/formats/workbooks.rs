//! Excel workbooks.

use std::fs;
use std::io::{Cursor, Read, Write};

use mscat_formats::{Format, Sheet, read_table};
use ndarray::array;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::{assert_refused, file, fixture, mutation};

const WORKSHEET: &str = "xl/worksheets/sheet3.xml";

fn parts() -> Vec<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(fs::File::open(fixture("simulated_sheet.xlsx")).unwrap()).unwrap();
    let places = 0..archive.len();
    let read = |index| {
        let mut part = archive.by_index(index).unwrap();
        let mut bytes = Vec::new();
        part.read_to_end(&mut bytes).unwrap();
        (String::from_utf8_lossy(part.name_raw()).into_owned(), bytes)
    };
    places.map(read).collect()
}

/// The fixture, with other content in one of its parts.
fn with_part(parts: &[(String, Vec<u8>)], changed: &str, content: &[u8]) -> tempfile::TempPath {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts.iter().filter(|(name, _)| !name.contains("theme")) {
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(if name == changed { content } else { bytes }).unwrap();
    }
    file("", writer.finish().unwrap().into_inner())
}

fn with_cells(cells: &str) -> tempfile::TempPath {
    with_part(
        &parts(),
        WORKSHEET,
        format!("<worksheet><sheetData>{cells}</sheetData></worksheet>").as_bytes(),
    )
}

#[test]
fn a_sheet_is_read_as_its_cells_show() {
    let path = fixture("simulated_sheet.xlsx");
    assert_eq!(Format::of(&path).unwrap(), Format::Workbook);
    let sheet = Sheet::read(path).unwrap();
    assert_eq!(sheet.lines(), [4, 6]);
    let columns: Vec<_> =
        sheet.names().into_iter().map(|name| sheet.column(name).unwrap().join("|")).collect();
    assert_eq!(
        columns,
        ["101|007", "0.1|2", "2010-12-21|2024-02-29T12:30:00", "TRUE|FALSE", "50 µl, \"late\"|#N/A"]
    );
}

#[test]
fn a_workbook_of_numbers_is_a_table() {
    let cells =
        "<row><c><v>1.5</v></c><c><f>A1*2</f><v>3</v></c></row><row><c><v>1E-3</v></c><c><v>4</v></c></row>";
    assert_eq!(read_table(with_cells(cells)).unwrap().values, array![[1.5, 3.0], [0.001, 4.0]]);
    assert!(read_table(with_cells("")).unwrap_err().is_empty());
}

#[test]
fn truncated_and_vast_workbooks_are_refused() {
    let whole = fs::read(fixture("simulated_sheet.xlsx")).unwrap();
    (4..whole.len())
        .step_by(53)
        .for_each(|length| assert_refused(Sheet::read(file("", &whole[..length])), "truncated"));
    assert_refused(
        Sheet::read(with_cells(r#"<row><c r="XFD1048576"><v>1</v></c></row>"#)),
        "limit of 400 times",
    );
    assert_refused(Sheet::read(with_cells(&" ".repeat(33 << 20))), "limit of 400 times");
}

#[test]
fn damaged_workbooks_do_not_panic() {
    let parts = parts();
    let (_, worksheet) = parts.iter().find(|(name, _)| name == WORKSHEET).unwrap();
    mutation::survives("", &[worksheet], |path| {
        Sheet::read(with_part(&parts, WORKSHEET, &fs::read(path).unwrap())).is_ok()
    });
    mutation::survives("", &[&fs::read(fixture("simulated_sheet.xlsx")).unwrap()], |path| {
        Sheet::read(path).is_ok()
    });
}
