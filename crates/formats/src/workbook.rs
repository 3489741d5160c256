//! Excel workbooks. A worksheet is respelt as CSV, so that titles, headers and empty rows are judged in one place.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use crate::error::{Cause, malformed};
use crate::foreign::not_read;
use crate::limits::{check_expansion, most_unpacked};

struct Cell {
    row: u32,
    column: usize,
    text: String,
}

/// The first visible worksheet that holds anything, with each row on the line of its number.
pub(crate) fn to_csv(bytes: &[u8]) -> Result<Vec<u8>, Cause> {
    check_archive(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let cells = filled_cells(&mut workbook, &sheet.name, bytes.len() as u64)?;
            if !cells.is_empty() {
                return lay_out(cells, bytes.len() as u64);
            }
        }
    }
    Err(Cause::Empty("rows"))
}

/// calamine unpacks without a limit, so every part is first unpacked within one.
fn check_archive(bytes: &[u8]) -> Result<(), Cause> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let packed = bytes.len() as u64;
    let mut unpacked = 0;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        unpacked += io::copy(&mut part.take(most_unpacked(packed) + 1), &mut io::sink()).map_err(damaged)?;
        check_expansion(packed, unpacked)?;
    }
    match archive.index_for_name("[Content_Types].xml") {
        Some(_) => Ok(()),
        None => Err(not_read("a ZIP archive", "unpack it first")),
    }
}

fn filled_cells(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str, packed: u64) -> Result<Vec<Cell>, Cause> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut cells = Vec::new();
    let mut length = 0;
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let text = spell(cell.get_value());
        // Any number of cells can share one long string.
        length += text.len() as u64;
        check_expansion(packed, length)?;
        if !text.is_empty() {
            let (row, column) = cell.get_position();
            cells.push(Cell { row, column: column as usize, text });
        }
    }
    Ok(cells)
}

fn spell(value: &DataRef<'_>) -> String {
    let on_one_line = |text: &str| text.replace(['\r', '\n', '\0'], " ");
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => on_one_line(text),
        DataRef::SharedString(text) => on_one_line(text),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::DateTime(moment) => iso_8601(moment),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn iso_8601(moment: &ExcelDateTime) -> String {
    /// Excel counts days, and stops at the end of the year 9999.
    const LAST_DAY: f64 = 2_958_466.0;
    let days = moment.as_f64();
    if moment.is_duration() || !(0.0..LAST_DAY).contains(&days) {
        return days.to_string();
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let time = format!("{hour:02}:{minute:02}:{second:02}");
    match time.as_str() {
        _ if days < 1.0 => time,
        "00:00:00" => date,
        _ => format!("{date}T{time}"),
    }
}

fn lay_out(mut cells: Vec<Cell>, packed: u64) -> Result<Vec<u8>, Cause> {
    cells.sort_by_key(|cell| cell.row);
    let width = 1 + cells.iter().map(|cell| cell.column).max().unwrap_or(0);
    let height = 1 + cells.last().map_or(0, |cell| u64::from(cell.row));
    check_expansion(packed, height.saturating_mul(width as u64))?;
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut cells = cells.iter().peekable();
    for row in 0..height {
        let mut fields = vec![""; width];
        while let Some(cell) = cells.next_if(|cell| u64::from(cell.row) == row) {
            fields[cell.column] = &cell.text;
        }
        writer.write_record(fields).expect("memory takes any row");
    }
    Ok(writer.into_inner().expect("memory takes any row"))
}

fn damaged(error: impl Display) -> Cause {
    malformed(format!("the workbook is truncated, damaged or not an .xlsx file: {error}"))
}
