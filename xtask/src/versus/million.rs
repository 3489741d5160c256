//! Graphs of a million cells.

use anyhow::Result;
use mscat::formats::read_table;
use mscat::graph::{Search, nearest_neighbours};

use super::workbench::{Workbench, time};
use super::{print_row, seconds};

const COUNT: usize = 15;

pub fn approximate(bench: &Workbench) -> Result<()> {
    bench.write("clustered", &bench.shrunk(1_000_000).to_string())?;
    let points = read_table(bench.path("points.npy"))?.values;
    let search = |search| {
        let mut found = None;
        let seconds = time(|| nearest_neighbours(points.view(), COUNT, search).map(|all| found = Some(all)))?;
        anyhow::Ok((seconds, found.expect("it ran").distances))
    };
    let ((ours, found), (exact, truth)) = (search(Search::Hnsw)?, search(Search::Exact)?);
    let right = found.indexed_iter().filter(|&((row, _), &distance)| distance <= truth[(row, COUNT - 1)]);
    let recall = right.count() as f64 / found.len() as f64;
    let job = format!("{COUNT} neighbours of {} simulated points x 50, recall {recall:.4}", points.nrows());
    print_row(&job, ours, "mscat's exact search", exact);
    print_row(&job, ours, "pynndescent", bench.peer("pynndescent_peer.py", &format!("points.npy {COUNT}"))?);
    Ok(())
}

pub fn memory(bench: &Workbench) -> Result<()> {
    let cells = bench.shrunk(1_000_000);
    bench.write_from_data("cells", &cells.to_string())?;
    let [time, memory] = bench.footprint("features cells.npy --neighbours 15")?;
    println!("| {cells} resampled cells x 14, 15 neighbours, in {memory:.0} MB | {} | | | |", seconds(time));
    Ok(())
}
