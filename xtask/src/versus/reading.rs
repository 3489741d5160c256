//! Files to arrays of `f64` and back. A simulated file is saved by the peer's own library.

use std::path::Path;

use anyhow::Result;
use mscat::formats::{Output, read_table, write_csv};
use mscat_datasets::clouds::white_noise;
use ndarray::Array2;

use super::print_row;
use super::workbench::{Workbench, time};

/// A library's name for the peer's script, and for the table.
type Peer = (&'static str, &'static str);

const FCS: &[Peer] = &[("flowio", "FlowIO")];
const H5AD: &[Peer] = &[("anndata", "anndata")];
const CSV: &[Peer] = &[("pandas", "pandas or NumPy"), ("pyarrow", "PyArrow")];

/// Small files in the data folder: few channels, many channels, more cells, logarithmic integers, gzipped text.
const REAL: [(&str, &[Peer]); 5] = [
    ("cohorts/aml_flowcap/data/sample1.fcs", FCS),
    ("cohorts/ball_good/data/UPN01.fcs", FCS),
    ("fcs/fortessa_diva6.fcs", FCS),
    ("fcs/facscalibur_gain.fcs", FCS),
    ("cohorts/melanoma_sadefeldman/data/Post_P2.csv.gz", CSV),
];

pub fn reading(bench: &Workbench) -> Result<()> {
    for (file, peers) in REAL {
        if let Some(path) = bench.data.as_ref().map(|data| data.join(file)).filter(|path| path.exists()) {
            let name = file.rsplit('/').next().unwrap_or(file);
            std::fs::copy(path, bench.path(name))?;
            read(bench, name, "real", peers)?;
        }
    }
    let noise = |rows, columns| white_noise(rows, columns, 0);
    let rounded = |rows, columns| noise(rows, columns).mapv(|value| (1e5 * value).round() / 1e3);
    let counts = |rows, columns| noise(rows, columns).mapv(|value| (4.0 * value - 4.0).floor().max(0.0));
    for (name, values, peers) in [
        ("small.fcs", noise(1_000, 24), FCS),
        ("large.fcs", noise(250_000, 40), FCS),
        ("small.csv", noise(1_000, 24), CSV),
        ("large.csv", noise(100_000, 24), CSV),
        ("rounded.csv", rounded(100_000, 24), CSV),
        ("wide.csv", counts(300, 20_000), CSV),
        ("dense.h5ad", noise(100_000, 40), H5AD),
        ("sparse-gzip.h5ad", counts(10_000, 2_000), H5AD),
    ] {
        bench.save("values.npy", values.view())?;
        read(bench, name, "simulated", peers)?;
    }
    write(bench, &noise(20_000, 24))
}

fn read(bench: &Workbench, name: &str, kind: &str, peers: &[Peer]) -> Result<()> {
    for (library, peer) in peers {
        let theirs = bench.peer("reader_peer.py", &format!("read {library} {name} values.npy"))?;
        let path = bench.path(name);
        let (rows, columns) = read_table(&path)?.values.dim();
        print_row(
            &format!("read {name}, {kind}, {rows} x {columns}"),
            time_in_pool(|| read_table(&path))?,
            peer,
            theirs,
        );
    }
    Ok(())
}

fn write(bench: &Workbench, values: &Array2<f64>) -> Result<()> {
    bench.save("values.npy", values.view())?;
    let header: Vec<String> = (0..values.ncols()).map(|column| column.to_string()).collect();
    let write_to = |path: &Path| {
        let mut output = Output::create(path)?;
        write_csv(&mut output, &header, values.view())?;
        output.commit()
    };
    let ours = time_in_pool(|| write_to(&bench.path("ours.csv")))?;
    for (library, peer) in CSV {
        let theirs = bench.peer("reader_peer.py", &format!("write {library} theirs.csv values.npy"))?;
        print_row(
            &format!("write CSV, simulated, {} x {}", values.nrows(), values.ncols()),
            ours,
            peer,
            theirs,
        );
    }
    Ok(())
}

/// From outside the pool, the calling thread would do the reading or writing as one thread more.
fn time_in_pool<T, E: Into<anyhow::Error>>(call: impl Fn() -> Result<T, E> + Send) -> Result<f64> {
    rayon::scope(|_| time(call))
}
