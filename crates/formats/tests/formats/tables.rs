use mscat_formats::{Error, Sheet, Table, TableFile, is_missing, read_lines, read_table, write_csv};
use ndarray::{Array2, array};

use crate::{assert_refused, file, gzip};

fn read(content: impl AsRef<[u8]>) -> mscat_formats::Result<Table> {
    read_table(file(".csv", content))
}

#[test]
fn every_way_of_saving_gives_the_clean_table() {
    let clean = "a,b,c\n1.5,-2,3\n4,5.25,6e-3\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean,
        clean.trim_end(),
        "\u{feff}a,b,c\r\n1.5,-2,3\r\n4,5.25,6e-3\r\n",
        "a,b,c\r1.5,-2,3\r4,5.25,6e-3\r",
        "a;b;c\n1,5;-2;3\n4;5,25;6E-03\n",
        "sep=;\na;b;c\n1.5;-2;3\n4;5.25;0.006\n",
        "a\tb\tc\n1,5\t−2\t3\n4\t5,25\t0,006\n",
        "a,b,c\n\"1,5\",-2,3\n4,\"5,25\",\"0,006\"\n",
        "My export,,,,\n,,,,\na,b,c,,\n1.5,-2,3,,\n,,,,\n\n4,5.25,6e-3,,\n,,,,\n",
        " a , \"b\",c\u{a0}\n 1.5 , -2,3\n4,5.25 ,6e-3\u{a0}\n",
        ",a,b,c\n0,1.5,-2,3\n1,4,5.25,6e-3\n",
        "Unnamed: 0,a,b,c\n0,1.5,-2,3\n1,4,5.25,6e-3\n",
        "\"a\"\t\"b\"\t\"c\"\n\"7\"\t1.5\t-2\t3\n\"9\"\t4\t5.25\t6e-3\n",
        "\"a\" \"b\" \"c\"\n\"7\" 1.5 -2 3\n\"9\" 4 5.25 6e-3\n",
        "cell,a,b,c\nAAC-1,1.5,-2,3\nAAG-1,4,5.25,6e-3\n",
        "id,a,b,c\nx,1.5,-2,3\ny,4,5.25,6e-3\n\n\"Mean\",2.75,,1.5\nSD,1.8,n/a,2.1\n,,,\n",
        "Markers,Markers,Markers\na,b,c\n1.5,-2,3\n4,5.25,6e-3\n",
        "a\tTotal Cells\tb\tc\n1.5\t\t-2\t300%\n4\t\t5.25\t0.6 %\n",
        "a,,b,c,\n1.5,a note,-2,3,\n4,,5.25,6e-3,another\n",
        "# a b c\n1.5  -2 3\n 4 5.25 6e-3\n",
    ];
    for content in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16, gzip(clean)]) {
        let table = read(&content).unwrap();
        assert_eq!(table.columns, ["a", "b", "c"], "{}", String::from_utf8_lossy(&content));
        assert_eq!(table.values, array![[1.5, -2.0, 3.0], [4.0, 5.25, 0.006]]);
    }
}

#[test]
fn a_first_row_of_numbers_is_data_unless_pandas_wrote_it() {
    for text in ["1.5,2\n3,4.5\n", "0,1\n1.5,2\n3,4.5\n", ",0,1\n0,1.5,2\n1,3,4.5\n", "1,5;2\n3;4,5\n"] {
        assert_eq!(read(text).unwrap().values, array![[1.5, 2.0], [3.0, 4.5]], "{text}");
    }
    assert_eq!(read("\"1\" 1.5 2\n\"2\" 3 4.5\n").unwrap().values, array![[1.5, 2.0], [3.0, 4.5]]);
    assert_eq!(read("1\n2\n").unwrap().columns, ["x0"]);
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, expected) in [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("a,b\n", "no rows under its header"),
        ("a,b\n1,2\n3,NaN\n", "line 3, column \"b\": NaN is not a finite"),
        ("a,b\r\n\r\n1,2\r\n\r\n-inf,4\r\n", "line 5, column \"a\": -inf is not a finite"),
        ("a,b\n1,1e999\n", "inf is not a finite"),
        ("a,b\n1,oops\n3,4", "line 2, column \"b\": \"oops\" is not a number"),
        ("a,b\n1,NA\n3,NA\n", "\"NA\" is not a number"),
        ("a,b\n1,<5\n3,<7\n", "\"<5\" is not a number"),
        ("a,b\n1,5-\n3,7-\n", "\"5-\" is not a number"),
        ("a,b\nx,y\n", "\"x\" is not a number"),
        ("a,b\n1,2\n3,\n", "line 3, column \"b\": the value is empty"),
        ("a,b\n1,2\n3\n", "line 3: the rows are ragged"),
        ("a,b\n1,2,3\n4,5,6\n", "line 2: the rows are ragged"),
        ("a\n1,5\n2,5\n", "line 2: the rows are ragged"),
        ("1,2,3\n4,5\n6,7\n", "line 2: the rows are ragged"),
        ("1.5,oops,3\n4,5,6\n", "line 1: \"oops\" is not a number"),
        ("a,b,a\n1,2,3\n", "line 1, column \"a\": \"a\" is repeated"),
        ("a,,c\n1,2,3\n", "column 2 has values but no name"),
        ("a\tb\n1,234\t2\n5,678\t3\n", "\"1,234\" is ambiguous"),
        ("a;b\n1,5;2\n1.234;3,5\n", "\"1.234\" is ambiguous"),
        ("a,b\n1,x\n2,\"y\n3,z\n", "line 3: a quotation mark is never closed"),
        ("a,b\n1,2\n\n\n3,\"4", "line 5: a quotation mark is never closed"),
        ("id,a\nx,1\ny,2\nTotal,3\n", "line 4: the last row looks like a row of totals"),
        ("id,a\nx,1\ny,3\nAverage,2\n", "line 4: the last row looks like a row of totals or means"),
        ("a\n1\n\"\"\n3\n", "line 3, column \"a\": the value is empty"),
        ("NA\n1\n2\n", "line 1, column \"x0\": \"NA\" is not a number"),
        (&format!("450,530,610,780\n{}", "1.5,2,2.5,.1\n".repeat(10)), "line 1: this row of rising whole"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n", "Matrix Market"),
        ("PK\x03\x04", "workbook"),
    ] {
        assert_refused(read(text), expected);
    }
    let whole = gzip("a,b\n1,2\n3,4\n");
    assert_refused(read(&whole[..whole.len() - 10]), "truncated");
}

#[test]
fn where_a_long_table_is_cut_for_the_threads_does_not_matter() {
    // Nearly every line break is between quotes, and what follows it looks like a row.
    let note = |row: usize| format!("a \"b\"{}", "\n7,7".repeat(row % 40));
    let rows: String =
        (0..9000).map(|row| format!("\"{}\",{row}\r\n", note(row).replace('"', "\"\""))).collect();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let table = pool.install(|| read(format!("note,a\r\n{}", rows.repeat(3)))).unwrap();
        assert!(table.values.iter().copied().eq((0..27_000).map(|row| f64::from(row % 9000))));
        assert!(table.text[0].values.iter().cloned().eq((0..27_000).map(|row| note(row % 9000))));
    }
    let plain = "x,1.5\n".repeat(900_000);
    for (faults, expected) in [
        (["y,oops\n", "z\n"], "line 900002, column \"a\": \"oops\""),
        (["\"y,1\n", ""], "line 900002: a quotation mark is never closed"),
        (["", "Total,9\n\n"], "line 1800002: the last row looks like"),
    ] {
        assert_refused(read(["id,a\n", &plain, faults[0], &plain, faults[1]].concat()), expected);
    }
}

#[test]
fn honest_tables_that_resemble_faults_are_read() {
    let notes = format!("note,a\n{}", format!("\"{}\",1\n", "a line\n".repeat(300)).repeat(5000));
    let grades = "grade,a\ngood,1\naverage,2\npoor,3\naverage,4\n".to_owned();
    let start = format!("0,10,20,30\n{}", "0.5,10.5,20.5,29.5\n".repeat(10));
    let row = |note: &str| format!("{}{note}\n", "0.125,".repeat(2000));
    let header: String = (0..2000).map(|gene| format!("g{gene},")).collect();
    let late_note = format!("{header}note\n{}{}", row("").repeat(30), row("seen").repeat(30));
    for (text, rows) in [(notes, 5000), (grades, 4), (start, 11), (late_note, 60)] {
        assert_eq!(read(text).unwrap().values.nrows(), rows);
    }
}

#[test]
fn rows_longer_than_a_block_are_whole() {
    let values = Array2::from_shape_fn((15, 60_000), |(row, column)| (row + column) as f64 / 4.0);
    let (header, mut text) = (Vec::from_iter((0..60_000).map(|gene| format!("g{gene}"))), Vec::new());
    write_csv(&mut text, &header, values.view()).unwrap();
    assert!(read(text.trim_ascii_end()).unwrap().values == values);
}

#[test]
fn a_list_of_names_is_read_as_editors_and_r_save_it() {
    for text in ["CD4\nHLA A, B\n", "\u{feff}CD4\u{a0}\r\n\r\n HLA A, B", "\"CD4\"\r\"HLA A, B\"\r"] {
        assert_eq!(read_lines(file(".txt", text)).unwrap(), ["CD4", "HLA A, B"]);
    }
    assert_eq!(read_lines(file(".txt", b"CD4\nTGF-\xdf")).unwrap(), ["CD4", "TGF-ß"]);
}

#[test]
fn a_long_table_streams_its_chosen_columns_in_order() {
    let rows: String = (0..20_000).map(|row| format!("s{},{row},NaN,{}\n", row / 100, row % 7)).collect();
    let path = file(".csv", format!("sample,CD4,broken,label\n{rows}"));
    let table = TableFile::open(&path).unwrap();
    let [sample, cd4, label] = ["Sample", " cd4", "label"].map(|name| table.find(name).unwrap());
    assert_refused(table.find("CD8"), "\"CD8\" is missing; the file has \"sample\", \"CD4\"");
    let mut row = 0;
    let visit = |numbers: &[f64], text: &[&str]| {
        assert_eq!(numbers, [f64::from(row)]);
        assert_eq!(text, [(row % 7).to_string(), format!("s{}", row / 100)]);
        row += 1;
        Ok::<_, Error>(())
    };
    table.for_each_row(&[cd4], &[label, sample], visit).unwrap();
    assert_eq!(row, 20_000);

    let whole = TableFile::open(&path).unwrap().read(&[label, cd4], &[sample]).unwrap();
    assert_eq!(whole.values.row(19_999), array![0.0, 19_999.0]);
    assert_eq!(whole.text[0].values[19_999], "s199");
}

#[test]
fn both_spellings_of_an_accent_are_one_label() {
    let sheet = Sheet::read(file(".csv", "label\nr\u{e9}pond\nre\u{301}pond\n")).unwrap();
    assert_eq!(sheet.column("label").unwrap(), ["répond"; 2]);
}

#[test]
fn a_sheet_resolves_files_and_names_its_faults() {
    let folder = tempfile::tempdir().unwrap();
    let (path, cells) = (folder.path().join("samples.csv"), folder.path().join("data/a.csv"));
    std::fs::create_dir(folder.path().join("data")).unwrap();
    std::fs::write(&cells, "").unwrap();
    std::fs::write(&path, "Study 7;;\n\nSample ; FILE;Label\n01;data\\a.csv; ill\n;;\n01;b.csv;\n").unwrap();
    let mut sheet = Sheet::read(&path).unwrap();
    assert_eq!(sheet.column("label").unwrap(), ["ill", ""]);
    assert_refused(sheet.filled("label"), "line 6, column \"label\": the value is empty");
    assert_refused(sheet.unique("sample"), "line 6, column \"sample\": \"01\" is repeated");
    assert_refused(sheet.files(), "b.csv does not exist");
    sheet.retain(|row| row == 0);
    assert_eq!(sheet.files().unwrap(), [cells]);
}

#[test]
fn missing_numbers_are_nan_on_request_in_every_format() {
    let npy = crate::arrays::npy(
        "<f4",
        "False",
        "(2, 2)",
        &[1.0, f32::INFINITY, f32::NAN, 4.0].map(f32::to_le_bytes).concat(),
    );
    let words = ["", "NA", "<NA>", "#VALUE!", "nan", "-inf", "None", "1e999"];
    let texts = words
        .iter()
        .flat_map(|word| [format!("a,b\n1,{word}\n{word},4\n"), format!("a;b\n1,0;{word}\n{word};4\n")]);
    for content in texts.map(String::into_bytes).chain([npy]) {
        let path = file("", &content);
        assert!(TableFile::open(&path).unwrap().read(&[0, 1], &[]).is_err());
        let values = TableFile::open(&path).unwrap().allow_missing().read(&[0, 1], &[]).unwrap().values;
        assert_eq!(
            values.mapv(|value| (!value.is_nan()).then_some(value)),
            array![[Some(1.0), None], [None, Some(4.0)]]
        );
    }
    let stray = TableFile::open(file("", "a,b\n1,2\n3,oops\n")).unwrap().allow_missing();
    assert_refused(stray.read_all(), "line 3, column \"b\": \"oops\" is not a number");
}

#[test]
fn none_is_a_class_and_not_a_missing_value() {
    assert!(["", " ", "<NA>", "#VALUE!", "n/a", "NaN", "NULL"].into_iter().all(is_missing));
    assert!(!["None", "NAT", "0", "unknown"].into_iter().any(is_missing));
    assert_eq!(read("a,therapy\n1,None\n2,None\n").unwrap().text[0].values, ["None"; 2]);
}

#[test]
fn a_column_that_is_not_chosen_does_no_harm() {
    let content = b"id,a,id,,when,\xb5m\n1,1.5,2,7,1,\xff\n3,2.5,x,8,3 May,inf\n";
    let table = TableFile::open(file("", content)).unwrap();
    assert_refused(table.find("id"), "\"id\" is repeated");
    let chosen = table.find("a").unwrap();
    assert_eq!(table.read(&[chosen], &[]).unwrap().values, array![[1.5], [2.5]]);

    let sheet = Sheet::read(file("", "note,label,note\nx,ill,y\n")).unwrap();
    assert_eq!((sheet.names(), sheet.column("label").unwrap()), (vec!["note", "label"], vec!["ill"]));
    assert_refused(sheet.column("note"), "is repeated");
}

#[test]
fn a_file_without_rows_is_told_from_a_faulty_one() {
    let no_rows = crate::arrays::npy("<f4", "False", "(0, 2)", &[]);
    for content in [&b""[..], b"\n", b"a,b\n", b"a,b\n,\n", &gzip(""), &no_rows] {
        assert!(read(content).unwrap_err().is_empty());
    }
    assert!(!read("a,b\n1,\n2,3\n").unwrap_err().is_empty());
}

#[test]
fn a_row_of_objects_above_the_header_qualifies_repeated_names() {
    for groups in ["Image,Nuclei,Nuclei,Cells,Cells", "Image,Nuclei,,Cells,Cells"] {
        let table = read(format!("{groups}\nImageNumber,Area,Red,Area,Green\n1,2.5,3,4,5\n")).unwrap();
        assert_eq!(table.columns, ["ImageNumber", "Nuclei_Area", "Red", "Cells_Area", "Green"]);
        assert_eq!(table.values, array![[1.0, 2.5, 3.0, 4.0, 5.0]]);
    }
    let sheet = Sheet::read(file("", "Sample,,,Clinic\nfile,label,patient,age\na.fcs,ill,P1,54\n")).unwrap();
    assert_eq!(sheet.names(), ["file", "label", "patient", "age"]);
}

#[test]
fn flowjos_footer_is_dropped_wherever_the_blocks_are_cut() {
    // The first block ends after 2^17 bytes of data.
    for rows in (1 << 14) - 3..(1 << 14) + 2 {
        let table = read(format!("id,a\n{}Mean,1.5\nSD,0\n", "abc,1.5\n".repeat(rows))).unwrap();
        assert_eq!(table.values.nrows(), rows);
    }
    let sheet = Sheet::read(file("", ",CD4 | Freq.\na.fcs,12.5\nMean,12.5\nSD,\n")).unwrap();
    assert_eq!(sheet.lines(), [2]);
}

#[test]
fn a_sheet_may_be_excels_plain_csv_and_name_its_files_as_it_likes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("samples.csv");
    std::fs::write(folder.path().join("Müller.fcs"), "").unwrap();
    std::fs::write(&path, b"file_name;r\xe9ponse\r\nM\xfcller.fcs;50 \xb5l \x96 \x80\r\n").unwrap();
    let sheet = Sheet::read(&path).unwrap();
    assert_eq!(sheet.column("réponse").unwrap(), ["50 µl – €"]);
    assert_eq!(sheet.files_in("file_name").unwrap(), [folder.path().join("Müller.fcs")]);
    assert_refused(sheet.files(), "\"file\" is missing");
}
