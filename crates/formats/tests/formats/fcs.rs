use std::process::Command;

use mscat_formats::{Fcs, Sheet, TableFile, read_array, read_table};
use ndarray::array;

use crate::{assert_refused, file, gzip, public_data};

/// A data set with `/` as its delimiter, whose DATA offsets stand only in TEXT.
pub fn data_set(keywords: &[u8], data: &[u8]) -> Vec<u8> {
    let offsets = |first: usize| format!("/$BEGINDATA/{first:08}/$ENDDATA/{:08}/", first + data.len() - 1);
    let first = 58 + offsets(1).len() + keywords.len();
    let header = format!("FCS3.2    {:8}{:8}{:8}{:8}{:16}", 58, first - 1, 0, 0, "");
    [header.as_bytes(), offsets(first).as_bytes(), keywords, data].concat()
}

/// Two events of an 8-bit Time, a logarithmic 24-bit integer and a double with gain.
pub fn mixed(extra: &str) -> Vec<u8> {
    let keywords = format!(
        "{extra}$par/3/$TOT/2/$DATATYPE/I/$BYTEORD/4,3,2,1/$TIMESTEP/0.5/$P1N/Time/$P1S//$P1B/8/$P1R/100/$P1G/9/\
         $P2N/FL1/$P2S/CD4//CD8/$P2B/24/$P2R/1024/$P2E/4,0/$P3N/FL2/$P3B/64/$P3DATATYPE/D/$P3G/4/\
         SPILL/2,FL2,FL1,1,0.25,0.5,1/$BEGINDATETIME/2020-01-02T03:04:05/$CYT/"
    );
    let data =
        [&[0x83, 0, 2, 0][..], &(-6_f64).to_be_bytes(), &[4, 0xff, 0, 0], &2_f64.to_be_bytes()].concat();
    data_set(&[keywords.as_bytes(), b"\xb5Flow"].concat(), &data)
}

#[test]
fn mixed_types_masks_and_awkward_text_are_read() {
    for content in [mixed(""), gzip(mixed(""))] {
        let path = file(".dat", content);
        let fcs = Fcs::open(&path).unwrap();
        assert_eq!((fcs.version(), fcs.instrument(), fcs.date()), ("3.2", Some("µFlow"), Some("2020-01-02")));
        assert_eq!(fcs.stored().unwrap(), array![[3.0, 512.0, -6.0], [4.0, 0.0, 2.0]]);
        let error = read_table(&path).unwrap().values - array![[1.5, 100.0, -1.5], [2.0, 1.0, 0.5]];
        assert!(error.iter().all(|error| error.abs() < 1e-12), "{error}");
        let spillover = fcs.spillover().unwrap().unwrap();
        assert_eq!((spillover.channels, spillover.matrix), (vec![2, 1], array![[1.0, 0.25], [0.5, 1.0]]));
        let table = TableFile::open(&path).unwrap();
        assert_eq!((table.find("cd4/cd8").unwrap(), table.columns()[0].label.as_ref()), (1, None));
    }
}

#[test]
fn a_long_file_of_floats_gives_its_chosen_channels() {
    let keywords = "$PAR/3/$DATATYPE/F/$BYTEORD/1,2,3,4/$P1B/32/$P2B/32/$P3B/32/$P3G/2/";
    let mut values: Vec<_> = (0..1_500_000).map(|index| index as f32).collect();
    values[1_400_002] = f32::INFINITY;
    let data: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    let path = file("", data_set(keywords.as_bytes(), &data));
    let chosen = TableFile::open(&path).unwrap().read(&[2, 0], &[]).unwrap().values;
    let expected = |(event, column): (usize, usize)| [1.5 * event as f64 + 1.0, 3.0 * event as f64][column];
    assert_eq!(chosen, ndarray::Array2::from_shape_fn((500_000, 2), expected));
    assert_refused(read_table(&path), "row 466668, column \"P2\": inf");
}

#[test]
fn data_sets_follow_one_another_and_one_must_be_chosen() {
    let length = mixed("$NEXTDATA/0000/").len();
    let first = mixed(&format!("$NEXTDATA/{length:04}/"));
    let path = file(".lmd", [first.clone(), mixed("$P2N/Second/")].concat());
    let open = |number| Fcs::open(&path).unwrap().data_set(number);
    let second = open(Some(2)).unwrap();
    assert_eq!((second.channels()[1].name.as_str(), second.stored().unwrap()[(0, 1)]), ("Second", 512.0));
    assert!(second.next_data_set().unwrap().is_none());
    assert_refused(open(None), "holds 2 data sets; choose one with `data_set`");
    assert_refused(open(Some(3)), "sets 1 to 2");
    assert_eq!(Fcs::open(file("", first)).unwrap().data_set(None).unwrap().number(), 1);
}

#[test]
fn an_lmd_file_gives_its_finer_half_with_labels_and_spillover() {
    let common = "$PAR/2/$TOT/1/$DATATYPE/I/$BYTEORD/1,2/$P1B/16/$P2B/16/$DFC1TO2/20.0/";
    let coarse = |next: usize| {
        let own = "$P1N/FL2 Log/$P1S/CD4/$P1R/1024/$P2N/FL1 Log/$P2R/1024/";
        data_set(format!("$NEXTDATA/{next:04}/{common}{own}").as_bytes(), &[1, 0, 2, 0])
    };
    let fine =
        data_set(format!("{common}$P1N/FL1/$P1R/65536/$P2N/FL2/$P2R/65536/").as_bytes(), &[0, 9, 0, 8]);
    let first = Fcs::open(file(".lmd", [coarse(coarse(0).len()), fine].concat())).unwrap();
    assert_eq!(first.spillover().unwrap(), None);
    let chosen = first.data_set(None).unwrap();
    assert_eq!(
        (chosen.stored().unwrap(), chosen.channels()[1].label.as_deref()),
        (array![[2304.0, 2048.0]], Some("CD4"))
    );
    assert_eq!(chosen.spillover().unwrap().unwrap().matrix, array![[1.0, 0.2], [0.0, 1.0]]);
}

#[test]
fn gain_is_for_linear_channels_and_a_declared_time_is_in_seconds() {
    let table = TableFile::open(file("", mixed("$P2G/2/$P1N/T/$P1TYPE/Time/"))).unwrap();
    assert_eq!(table.columns()[0].declared.as_deref(), Some("Time"));
    let top = |channel: usize| table.fcs().unwrap().channels()[channel].full_scale().map(f64::round);
    assert_eq!((top(1), top(2)), (Some(10_000.0), None));
    let error = &table.read_all().unwrap().values.row(0) - &array![1.5, 100.0, -1.5];
    assert!(error.iter().all(|error| error.abs() < 1e-12), "{error}");
}

#[test]
fn events_beyond_the_stated_total_are_refused_unless_they_are_padding() {
    let open = |total: usize, data: &[u8]| {
        let keywords = format!("$PAR/1/$TOT/{total}/$DATATYPE/I/$BYTEORD/1,2/$P1B/16/");
        Fcs::open(file("", data_set(keywords.as_bytes(), data))).map(|fcs| fcs.events())
    };
    assert_refused(
        open(1, &[1, 0, 2, 0, 3, 0]),
        "$TOT claims 1 events of 2 bytes, but the DATA segment holds 3",
    );
    assert_refused(open(0, &[1, 0, 2, 0]), "$TOT claims 0 events");
    assert_eq!(open(1, &[1, 0, 0, 0, 0, 0]).unwrap(), 1);
    assert_eq!(open(1, &[1, 0, 7]).unwrap(), 1);
}

#[test]
fn short_and_over_claiming_files_are_refused_on_opening() {
    let whole = mixed("");
    for length in 8..whole.len() {
        assert_refused(Fcs::open(file("", &whole[..length])), "truncated");
    }
    for (keyword, expected) in [
        ("$TOT/999999999999999999/", "$TOT claims 999999999999999999 events"),
        ("$PAR/999999999999/", "$P4B is missing"),
        ("$P1B/10/", "integers of 10 bits"),
        ("$DATATYPE/A/", "$DATATYPE \"A\""),
        ("$BYTEORD/3,4,1,2/", "mixed byte order"),
    ] {
        assert_refused(Fcs::open(file("", mixed(keyword))), expected);
    }
    let empty = data_set(b"$PAR/1/$TOT/0/$DATATYPE/I/$BYTEORD/1,2/$P1B/16/", &[]);
    assert_refused(read_table(file("", empty)), "no rows");
}

#[test]
#[ignore = "needs MSCAT_DATA"]
fn instruments_files_give_their_published_sums() {
    let sheet = Sheet::read(public_data("fcs/expected.csv")).unwrap();
    for (row, path) in sheet.files().unwrap().iter().enumerate() {
        let expected = |name| sheet.column(name).unwrap()[row];
        let fcs = Fcs::open(path).unwrap();
        let stored = fcs.stored().unwrap();
        assert_eq!(fcs.version(), expected("version"));
        assert_eq!(
            stored.dim(),
            (expected("events").parse().unwrap(), expected("channels").parse().unwrap())
        );
        for (index, name, sum) in
            [(0, "first_channel", "first_sum"), (stored.ncols() - 1, "last_channel", "last_sum")]
        {
            assert_eq!(fcs.channels()[index].name, expected(name));
            let ratio = stored.column(index).sum() / expected(sum).parse::<f64>().unwrap();
            assert!((ratio - 1.0).abs() < 1e-12, "{path:?}");
        }
        let has_matrix = ["$SPILLOVER", "SPILL"].iter().any(|&key| fcs.keywords().contains_key(key));
        if path.ends_with("stratedigm_mixed_widths.fcs") {
            // Anonymising this file overwrote a channel's name inside its matrix.
            assert_eq!(fcs.spillover().unwrap(), None, "the matrix is the identity");
        } else if path.ends_with("macsquant_fcs31_stext.fcs") {
            assert_eq!(fcs.spillover().unwrap(), None, "its keyword holds names only");
        } else {
            assert_eq!(fcs.spillover().unwrap().is_some(), has_matrix, "{path:?}");
        }
    }
    let first = Fcs::open(public_data("fcs/coulter_fc500_two_datasets.lmd")).unwrap();
    assert_eq!(first.next_data_set().unwrap().unwrap().stored().unwrap().dim(), (18_110, 8));
}

/// FlowKit's raw events are FlowIO's `as_array`. FlowIO cannot read two of the files: one has 24-bit
/// integers, and the other a `$TIMESTEP` that is not a number.
#[test]
#[ignore = "needs MSCAT_DATA and MSCAT_PYTHON with flowio"]
fn decoded_values_agree_with_flowio() {
    let script = "import sys, flowio, numpy\n\
        for path in sys.argv[2:]:\n \
        data = flowio.FlowData(path, ignore_offset_error=True, nextdata_offset=0)\n \
        numpy.save(f'{sys.argv[1]}/{path.split(\"/\")[-1]}.npy', data.as_array())";
    let mut paths = Sheet::read(public_data("fcs/expected.csv")).unwrap().files().unwrap();
    paths.retain(|path| {
        !path.ends_with("cytek_xp5_int24.fcs") && !path.ends_with("stratedigm_mixed_widths.fcs")
    });
    let folder = tempfile::tempdir().unwrap();
    let mut python = Command::new(std::env::var_os("MSCAT_PYTHON").expect("MSCAT_PYTHON is set"));
    assert!(
        python
            .args(["-W", "ignore", "-c", script])
            .arg(folder.path())
            .args(&paths)
            .status()
            .unwrap()
            .success()
    );
    for path in paths {
        let theirs =
            read_array(folder.path().join(format!("{}.npy", path.file_name().unwrap().display()))).unwrap();
        let ours = read_table(&path).unwrap().values;
        assert_eq!(ours.shape(), theirs.shape());
        assert!(ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() <= 1e-12 * b.abs()), "{path:?}");
    }
}
