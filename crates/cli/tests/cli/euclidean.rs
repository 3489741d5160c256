//! `mscat series` and `mscat image`, and the featuriser behind them.

use std::fs::File;
use std::path::{Path, PathBuf};

use mscat::formats::{read_array, write_npy};
use mscat::media::{Featuriser, MediaTransform};
use ndarray::{Array, Array1, Array2, ArrayD, Axis, Dimension, IxDyn, s};

use crate::scratch::Scratch;

/// A file that another crate's tests keep.
fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn noise(shape: &[usize]) -> ArrayD<f64> {
    let values = (0..shape.iter().product()).map(|index: usize| (index as f64).powi(2).sin());
    ArrayD::from_shape_vec(IxDyn(shape), values.collect()).unwrap()
}

/// One column a channel, each an octave above the last, in steps that 16 bits hold exactly.
pub fn tones(hertz: f64, length: usize, channels: usize) -> Array2<f64> {
    Array2::from_shape_fn((length, channels), |(sample, channel)| {
        let phase = std::f64::consts::TAU * hertz * f64::from(1 << channel) * sample as f64 / 8000.0;
        (16384.0 * phase.sin()).round() / 32768.0
    })
}

impl Scratch {
    pub fn write_array<D: Dimension>(&self, name: &str, array: &Array<f64, D>) {
        write_npy(File::create(self.path(name)).unwrap(), array.view()).unwrap();
    }

    pub fn write_wav(&self, name: &str, samples: &Array2<f64>, rate: u32, bytes: u16) {
        let encode =
            |sample: &f64| ((sample * 2f64.powi(31)) as i32).to_le_bytes()[4 - bytes as usize..].to_vec();
        let data: Vec<u8> = samples.iter().flat_map(encode).collect();
        let (channels, length) = (samples.ncols() as u16, data.len() as u32);
        let frame = channels * bytes;
        let parts: [&[u8]; 11] = [
            b"RIFF",
            &(36 + length).to_le_bytes(),
            b"WAVEfmt \x10\0\0\0\x01\0",
            &channels.to_le_bytes(),
            &rate.to_le_bytes(),
            &(rate * u32::from(frame)).to_le_bytes(),
            &frame.to_le_bytes(),
            &(8 * bytes).to_le_bytes(),
            b"data",
            &length.to_le_bytes(),
            &data,
        ];
        self.write(name, parts.concat());
    }

    /// The array that a command writes.
    fn array(&self, arguments: &str) -> ArrayD<f64> {
        self.run(&format!("{arguments} -o out.npy"));
        read_array(self.path("out.npy")).unwrap()
    }
}

#[test]
fn kymatios_filters_give_kymatios_array() {
    let scratch = Scratch::new();
    // Only every so many of Kymatio's values are stored.
    for (case, command, shape, every) in [
        ("series-8192", "series --scales 8 --quality 12", &[337, 32][..], 5),
        ("series-130", "series --scales 7", &[34, 1], 1),
        ("image-28x28", "image --scales 2", &[81, 7, 7], 2),
        ("image-37x50", "image --scales 3 --rotations 5", &[91, 4, 6], 1),
    ] {
        let stored =
            |side| read_array(fixture(&format!("euclidean/tests/kymatio/{case}.{side}.npy"))).unwrap();
        scratch.write_array("batch.npy", &stored("in").insert_axis(Axis(0)));
        let expected = stored("out");
        let largest = expected.fold(0.0, |largest: f64, value| largest.max(value.abs()));
        for precision in ["f32", "f64"] {
            let found =
                scratch.array(&format!("{command} batch.npy --filters kymatio --precision {precision}"));
            assert_eq!(found.shape(), [&[1], shape].concat());
            let mut pairs = found.iter().step_by(every).zip(&expected);
            assert!(pairs.all(|(found, expected)| (found - expected).abs() < 1e-5 * largest), "{case}");
        }
    }
}

#[test]
fn images_of_awkward_sizes_work() {
    let scratch = Scratch::new();
    for (size, scales, expected) in
        [([45, 45], 3, [217, 5, 5]), ([32, 32], 5, [681, 1, 1]), ([37, 50], 2, [81, 9, 12])]
    {
        scratch.write_array("in.npy", &noise(&size));
        assert_eq!(
            scratch.array(&format!("image in.npy --filters kymatio --scales {scales}")).shape(),
            expected
        );
        assert_eq!(scratch.array("image in.npy --segments 2").shape()[1..], [2, 2]);
    }
    scratch.refuses("image in.npy --filters kymatio --scales 6", &["in.npy", "64 pixels", "37"]);
}

#[test]
fn colours_may_come_first_or_last() {
    let scratch = Scratch::new();
    let batch = noise(&[2, 3, 16, 20]);
    scratch.write_array("first.npy", &batch);
    scratch.write_array("last.npy", &batch.clone().permuted_axes(vec![0, 2, 3, 1]));
    scratch.write_array("grey.npy", &batch.mean_axis(Axis(1)).unwrap());
    let colour = scratch.array("image first.npy");
    assert_eq!(colour.shape()[..2], [2, 3]);
    assert_eq!(scratch.array("image last.npy"), colour);
    assert_eq!(scratch.array("image last.npy --grey"), scratch.array("image grey.npy"));
}

#[test]
fn pictures_of_mixed_kinds_give_a_row_each() {
    let scratch = Scratch::new();
    for name in ["colour.png", "grey.jpg"] {
        std::fs::copy(fixture(&format!("formats/tests/fixtures/{name}")), scratch.path(name)).unwrap();
    }
    let command = "image colour.png grey.jpg --size 16x24 --pool-rotations --segments 1";
    scratch.refuses(command, &["grey.jpg", "1 channel", "--grey"]);
    scratch.run(&format!("{command} --grey -o rows.csv"));
    assert_eq!(scratch.read_table("rows.csv").text[0].values, ["colour.png", "grey.jpg"]);
    scratch.refuses("series colour.png", &["colour.png", "no time series"]);
    scratch.refuses("image colour.png --size 16", &["size [16]"]);
}

#[test]
fn a_long_column_is_one_signal() {
    let scratch = Scratch::new();
    let column = tones(440.0, 301_703, 1);
    scratch.write_array("column.npy", &column);
    scratch.write_array("flat.npy", &column.column(0).to_owned());
    scratch.write_table("column.csv", column.view());
    let expected = scratch.array("series flat.npy --invariance 512");
    assert_eq!(expected.ndim(), 2);
    assert_eq!(scratch.array("series column.npy --invariance 512"), expected);
    assert_eq!(scratch.array("series column.csv --invariance 512"), expected);
}

#[test]
fn stereo_and_24_bits_are_read_and_paths_name_the_rows() {
    let scratch = Scratch::new();
    scratch.write_wav("stereo.wav", &tones(440.0, 4000, 2), 8000, 3);
    scratch.write_wav("left.wav", &tones(440.0, 4000, 1), 8000, 2);
    let stereo = scratch.array("series stereo.wav --invariance 0.1 --segments 1 --paths paths.csv");
    assert_eq!(stereo.index_axis(Axis(0), 0), scratch.array("series left.wav --invariance 0.1 --segments 1"));

    let table = std::fs::read_to_string(scratch.path("paths.csv")).unwrap();
    let lines: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!((lines.len() - 1, lines[0][6]), (stereo.shape()[1], "frequency1"));
    for (channel, hertz) in [440.0, 880.0].into_iter().enumerate() {
        let levels = stereo.slice(s![channel, .., 0]);
        let loudest = (0..levels.len()).max_by(|&a, &b| levels[a].total_cmp(&levels[b])).unwrap();
        assert!((lines[loudest + 1][6].parse::<f64>().unwrap() / hertz - 1.0).abs() < 0.05);
    }
    scratch.refuses("series stereo.wav left.wav", &["left.wav", "--mono"]);
    assert_eq!(scratch.array("series stereo.wav left.wav --mono").ndim(), 3);
}

#[test]
fn a_column_of_times_is_no_channel() {
    let scratch = Scratch::new();
    let signal = noise(&[200]);
    let lines: String =
        signal.iter().enumerate().map(|(time, value)| format!("{time},{value},1\n")).collect();
    scratch.write("table.csv", format!("Time,lead,marker\n{lines}"));
    scratch.write_array("lead.npy", &signal);
    assert_eq!(scratch.array("series table.csv --columns lead"), scratch.array("series lead.npy"));
    scratch.run("series table.csv --segments 1 -o row.csv");
    let columns = scratch.read_table("row.csv").columns;
    assert_eq!((&*columns[0], &*columns[columns.len() / 2]), ("lead_S0", "marker_S0"));
}

#[test]
fn unequal_lengths_need_pooling_and_unequal_rates_are_refused() {
    let scratch = Scratch::new();
    scratch.write_wav("long.wav", &tones(440.0, 5000, 1), 8000, 2);
    scratch.write_wav("short.wav", &tones(600.0, 3001, 1), 8000, 2);
    scratch.write_wav("fast.wav", &tones(440.0, 5000, 1), 16_000, 2);
    scratch.refuses("series long.wav short.wav -o out.npy", &["short.wav", "3001", "--segments"]);
    scratch.refuses("series long.wav fast.wav -o out.npy", &["fast.wav", "16000 Hz", "8000 Hz"]);
    scratch.refuses("series long.wav --sample-rate 100 -o out.npy", &["long.wav", "8000 Hz"]);
    scratch.refuses(
        "series short.wav --invariance 1 -o out.npy",
        &["short.wav", "invariance scale", "3001", "seconds"],
    );
    assert!(!scratch.path("out.npy").exists());

    for options in ["--invariance 0.064 --segments 3", "--length 4096"] {
        let both = scratch.array(&format!("series long.wav short.wav {options}"));
        assert_eq!(both.index_axis(Axis(0), 1), scratch.array(&format!("series short.wav {options}")));
    }
}

#[test]
fn silence_stays_finite_under_the_log() {
    let scratch = Scratch::new();
    scratch.write_array("silence.npy", &Array1::zeros(1000));
    let features = scratch.array("series silence.npy --log --normalise --floor 1e-3");
    assert!(features.iter().all(|value| (value - 1e-3f64.ln()).abs() < 1e-5));
}

#[test]
fn options_that_disagree_are_refused() {
    let scratch = Scratch::new();
    scratch.write_array("in.npy", &noise(&[256]));
    scratch.refuses("series in.npy --filters kymatio", &["--scales"]);
    scratch.refuses("series in.npy --scales 4", &["--filters kymatio"]);
    scratch.refuses("series in.npy --quality 4,1,1 --order 2", &["3 banks"]);
    scratch.refuses("series in.npy --quality 0", &["quality factor is 0"]);
    scratch.refuses("series in.npy --length 99999999999", &["at most"]);
    scratch.refuses("image in.npy", &["in.npy", "no image"]);
    scratch.write_array("image.npy", &noise(&[20, 20]));
    scratch.refuses("image image.npy --segments 4096", &["column names", "fewer segments"]);
}

#[test]
fn plots_and_scalograms_are_written() {
    let scratch = Scratch::new();
    for (command, shape) in
        [("series", &[2, 300][..]), ("image", &[2, 20, 31]), ("series", &[5]), ("image", &[5, 5])]
    {
        scratch.write_array("in.npy", &noise(shape));
        scratch.run(&format!("{command} in.npy --plots plots --scalograms scalograms"));
        for (name, title) in
            [("filters", "Filter bank"), ("littlewood-paley", "sum"), ("scattergram", "Order 1")]
        {
            let svg = std::fs::read_to_string(scratch.path(&format!("plots/{name}.svg"))).unwrap();
            assert!(svg.starts_with("<svg") && svg.contains(title), "{command} {name}");
        }
        let order_zero = read_array(scratch.path("scalograms/S0.npy")).unwrap();
        assert!((order_zero - noise(shape)).iter().all(|error| error.abs() < 1e-5));
    }
}

#[test]
fn a_settled_featuriser_survives_saving_and_takes_new_files() {
    let scratch = Scratch::new();
    let files = [
        ("a.wav", 2000, 1, 8000),
        ("b.wav", 3000, 2, 8000),
        ("tiny.wav", 90, 2, 8000),
        ("fast.wav", 2000, 1, 9000),
    ];
    let paths = files.map(|(name, length, channels, rate)| {
        scratch.write_wav(name, &tones(440.0, length, channels), rate, 2);
        scratch.path(name)
    });
    let transform = MediaTransform::suited_to(&paths[0]).unwrap().unwrap();
    let settled = Featuriser::settle(transform.clone(), &paths[..2]).unwrap();
    let saved: Featuriser = serde_json::from_str(&serde_json::to_string(&settled).unwrap()).unwrap();
    let rows = saved.rows(&paths[..3]).unwrap();
    assert_eq!(rows.dim(), (3, settled.names().unwrap().len()));
    // The settled floor is 1e-6 of the tones' peak, and the logarithm of that unit is added in double precision.
    assert_eq!(saved.units(), [0.5]);
    let expected = scratch.array("series a.wav --invariance 0.125 --log --segments 4 --floor 5e-7");
    assert_eq!(expected.len(), rows.ncols());
    assert!(rows.row(0).iter().zip(&expected).all(|(found, expected)| (found - expected).abs() < 4e-6));
    assert!(saved.rows(&paths).unwrap_err().to_string().contains("9000 Hz"));
    assert!(Featuriser::settle(transform, &paths).unwrap_err().to_string().contains("fast.wav"));
}
