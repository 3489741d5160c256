//! Columns to points, on small simulated files unless a test says otherwise.

mod compensation;
mod dates;
mod ignoring;
mod long;
mod matching;
mod real;
mod roles;
mod saved;
mod tissue;
mod transforms;

use std::cell::Cell;
use std::path::PathBuf;

use mscat_cells::{Inspection, Note, Points, Preparation, Purpose, Reason, Result, Source, UNWATCHED};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// A temporary folder that numbers the files written to it.
struct Folder {
    folder: tempfile::TempDir,
    files: Cell<usize>,
}

impl Folder {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), files: Cell::new(0) }
    }

    fn write(&self, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(self.files.replace(self.files.get() + 1).to_string());
        std::fs::write(&path, content).unwrap();
        path
    }

    fn text(&self, content: impl AsRef<[u8]>) -> Source {
        self.write(content).into()
    }

    fn fcs(&self, channels: &[&str], keywords: &str, values: &Array2<f64>) -> Source {
        self.text(fcs(channels, keywords, values))
    }
}

/// Doubles under channels that are given as `$PnN` or `$PnN|$PnS`. `keywords` outrank the usual ones.
fn fcs(channels: &[&str], keywords: &str, values: &Array2<f64>) -> Vec<u8> {
    let data: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    data_set(channels, keywords, values.nrows(), ("D", 64), &data)
}

/// 32-bit integers, as `fcs` writes doubles.
fn integer_fcs(channels: &[&str], keywords: &str, values: &Array2<f64>) -> Vec<u8> {
    let data: Vec<u8> = values.iter().flat_map(|value| (value.round() as u32).to_le_bytes()).collect();
    data_set(channels, keywords, values.nrows(), ("I", 32), &data)
}

fn data_set(
    channels: &[&str],
    keywords: &str,
    events: usize,
    (kind, bits): (&str, usize),
    data: &[u8],
) -> Vec<u8> {
    let mut text =
        format!("{keywords}$PAR/{}/$TOT/{events}/$DATATYPE/{kind}/$BYTEORD/1,2,3,4/", channels.len());
    for (number, channel) in (1..).zip(channels) {
        let channel = channel.replace('/', "//");
        let (name, label) = channel.split_once('|').unwrap_or((&channel, &channel));
        text += &format!("$P{number}N/{name}/$P{number}S/{label}/$P{number}B/{bits}/$P{number}R/262144/");
    }
    let first = 59 + text.len();
    let header =
        format!("FCS3.1    {:8}{:8}{first:8}{:8}{:16}/{text}", 58, first - 1, first + data.len() - 1, "");
    [header.as_bytes(), data].concat()
}

/// One keyword for each of so many channels, as `$PnR/1024/`.
fn for_each_channel(channels: usize, suffix: &str, value: &str) -> String {
    (1..=channels).map(|number| format!("$P{number}{suffix}/{value}/")).collect()
}

fn noise(cells: usize, markers: usize, seed: u64) -> Array2<f64> {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((cells, markers), || generator.sample(StandardNormal))
}

/// Raw fluorescence on a scale of 2¹⁸: noise about zero, and in two cells of five a bright signal.
fn fluorescence(cells: usize, markers: usize, seed: u64) -> Array2<f64> {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    noise(cells, markers, seed + 1000)
        .mapv(|z| if generator.gen_bool(0.4) { 5000.0 * (0.5 * z).exp() } else { 20.0 + 60.0 * z })
}

/// Whole counts, of which about a third are zero.
fn counts(cells: usize, genes: usize, seed: u64) -> Array2<f64> {
    noise(cells, genes, seed).mapv(|z| (0.4 + 0.8 * z).exp().floor())
}

fn table(columns: &[&str], values: Array2<f64>) -> Source {
    Points::named(columns.iter().copied(), values).into()
}

fn genes(count: usize) -> Vec<String> {
    (0..count).map(|gene| format!("G{gene}")).collect()
}

/// Inspects samples that are named `s0`, `s1` and so on.
fn inspect_with(preparation: &Preparation, sources: &[Source]) -> Result<Inspection> {
    let names: Vec<String> = (0..sources.len()).map(|sample| format!("s{sample}")).collect();
    let named: Vec<(&str, &Source)> = names.iter().map(String::as_str).zip(sources).collect();
    preparation.inspect(&named, &Purpose::default(), UNWATCHED)
}

fn inspect(sources: &[Source]) -> Inspection {
    inspect_with(&Preparation::default(), sources).unwrap()
}

/// Four samples, each made from its number.
fn four(sample: impl Fn(u64) -> Source) -> Vec<Source> {
    (0..4).map(sample).collect()
}

fn asking(markers: &[&str]) -> Preparation {
    Preparation { markers: Some(markers.iter().map(|&name| name.into()).collect()), ..Preparation::default() }
}

/// The columns that the notes say were set aside for a reason.
fn set_aside(notes: &[Note], wanted: Reason) -> Vec<String> {
    let columns = |note: &Note| match note {
        Note::SetAside { reason, columns } if *reason == wanted => columns.clone(),
        _ => Vec::new(),
    };
    notes.iter().flat_map(columns).collect()
}

#[track_caller]
fn assert_near(ours: &Array2<f64>, theirs: &Array2<f64>, tolerance: f64) {
    assert_eq!(ours.dim(), theirs.dim());
    let worst = (ours - theirs).iter().fold(0.0, |worst, error| error.abs().max(worst));
    assert!(worst <= tolerance, "off by {worst}");
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, phrases: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}
