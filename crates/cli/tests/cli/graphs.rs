//! Signals on a graph that the user gives.

use std::f64::consts::TAU;

use mscat_datasets::clouds::white_noise;
use ndarray::{Array2, Axis};

use crate::scratch::Scratch;
use crate::simulated::text;

/// A weighted triangle with a tail, a separate pair, and an isolated node.
const EDGES: [(usize, usize, f64); 5] = [(0, 1, 1.0), (1, 2, 2.0), (0, 2, 0.5), (2, 3, 1.0), (4, 5, 3.0)];
const NAMES: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];

fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| line(item) + "\n").collect()
}

fn adjacency() -> Array2<f64> {
    let mut weights = Array2::zeros((7, 7));
    EDGES.iter().for_each(|&(from, to, weight)| weights[(from, to)] = weight);
    &weights + &weights.t()
}

#[test]
fn every_kind_of_file_gives_the_wavelets_of_the_lazy_walk() {
    let (scratch, weights, signal) = (Scratch::new(), adjacency(), white_noise(7, 1, 0));
    let degrees = weights.sum_axis(Axis(1));
    let walk = Array2::from_shape_fn((7, 7), |(from, to)| match degrees[from] {
        0.0 => f64::from(from == to),
        degree => (f64::from(from == to) + weights[(from, to)] / degree) / 2.0,
    });
    let powers = [Array2::eye(7), walk.clone(), walk.dot(&walk), walk.dot(&walk).dot(&walk).dot(&walk)];

    scratch.write(
        "signal.csv",
        "name,f\n".to_owned() + &lines(0..7, |node| format!("{},{}", NAMES[node], signal[(node, 0)])),
    );
    let named =
        lines(EDGES.iter().rev(), |&(from, to, weight)| format!("{},{},{weight}", NAMES[to], NAMES[from]));
    scratch.write("named.csv", format!("source,target,weight\n{named}"));
    scratch.write("numbered.txt", lines(EDGES, |(from, to, weight)| format!("{from} {to} {weight}")));
    let market = lines(EDGES, |(from, to, weight)| format!("{} {} {weight}", to + 1, from + 1));
    scratch.write("sparse.mtx", format!("%%MatrixMarket matrix coordinate real symmetric\n7 7 5\n{market}"));
    mscat::formats::write_npy(std::fs::File::create(scratch.path("dense.npy")).unwrap(), weights.view())
        .unwrap();

    for graph in ["named.csv", "numbered.txt", "sparse.mtx", "dense.npy"] {
        let said =
            scratch.run(&format!("embed signal.csv --graph {graph} --signed --scales 2 -o out.csv")).stderr;
        assert!(text(&said).contains("3 connected components, with 1 isolated node"), "{}", text(&said));
        assert_eq!(scratch.column("out.csv", "node"), NAMES);
        assert_eq!(scratch.numbers("out.csv", "component"), [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 2.0]);
        for scale in 0..3 {
            let expected = (&powers[scale] - &powers[scale + 1]).dot(&signal);
            let found = scratch.numbers("out.csv", &format!("f|j={scale}"));
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{graph}, j = {scale}");
        }
    }
}

#[test]
fn a_cycle_has_its_known_spectrum() {
    let scratch = Scratch::new();
    scratch.write("cycle.csv", lines(0..40, |node| format!("{node},{}", (node + 1) % 40)));
    for (laplacian, degree) in [("normalised", 1.0), ("paper", 2.0)] {
        scratch.run(&format!("spectrum --graph cycle.csv --eigenpairs 7 --laplacian {laplacian} -o out.csv"));
        let found = scratch.numbers("out.csv", "eigenvalue");
        let expected =
            [0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0].map(|wave| degree * (1.0 - (TAU * wave / 40.0).cos()));
        assert!(
            found.len() == 7 && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5),
            "{found:?}"
        );
    }
}

#[test]
fn a_graphs_own_features_ignore_how_its_nodes_are_numbered() {
    let scratch = Scratch::new();
    let [first, second] = [1, 5].map(|stride| {
        scratch.write(
            "edges.csv",
            lines(EDGES, |(from, to, _)| format!("{},{}", from * stride % 6, to * stride % 6)),
        );
        scratch.run("features --graph edges.csv -o out.csv");
        ["degree|j=|q=1", "clustering|j=|q=1", "degree|j=0.1|q=2"]
            .map(|name| scratch.numbers("out.csv", name)[0])
    });
    assert!((first[0] - 10.0 / 6.0).abs() < 1e-6 && (first[1] - 7.0 / 18.0).abs() < 1e-6, "{first:?}");
    assert!(first[2] > 0.0 && (first[2] - second[2]).abs() < 1e-6);
}

#[test]
fn a_cohort_shares_a_graph_whatever_the_order_of_its_rows_and_the_model_keeps_it() {
    let scratch = Scratch::new();
    scratch
        .write("path.csv", "from,to\n".to_owned() + &lines(1..40, |node| format!("n{},n{node}", node - 1)));
    // Both classes hold the same values, which are neighbours in one and alternate in the other.
    for sample in 0..13 {
        let noise = white_noise(40, 1, sample as u64);
        let row = |place: usize| {
            let node = (7 * place + sample) % 40;
            format!("n{node},{}", [node / 20, node % 2][sample % 2] as f64 + 0.2 * noise[(node, 0)])
        };
        scratch.write(&format!("s{sample}.csv"), "node,level\n".to_owned() + &lines(0..40, row));
    }
    let rows = lines(0..12, |sample| format!("s{sample}.csv,{}", ["smooth", "rough"][sample % 2]));
    scratch.write("sheet.csv", format!("file,label\n{rows}"));
    scratch.run("evaluate sheet.csv --graph path.csv --repeats 2 --permutations 99 --json out.json");
    assert_eq!(scratch.read_json("out.json")["rows"][0]["auc"], 1.0);

    scratch.run("fit sheet.csv --graph path.csv -o model.json");
    std::fs::remove_file(scratch.path("path.csv")).unwrap();
    let printed = scratch.run("predict model.json s12.csv").stdout;
    assert!(text(&printed).lines().nth(1).unwrap().contains("smooth"), "{}", text(&printed));
}

#[test]
fn what_a_file_leaves_open_is_asked_for() {
    let scratch = Scratch::new();
    scratch.write("signal.csv", "f\n1\n2\n4\n8\n16\n");
    for (edges, phrase, answer) in [
        ("from,to\n0,1\n1,0\n1,2\n", "--merge-edges", "--merge-edges max"),
        ("from,to\n1,2\n2,3\n", "--first-node", "--first-node 1"),
        ("from,to,distance\n0,1,5\n1,2,3\n", "--edge-weights", "--edge-weights none"),
    ] {
        scratch.write("edges.csv", edges);
        scratch.refuses("features signal.csv --graph edges.csv", &["edges.csv", phrase]);
        scratch.run(&format!("features signal.csv --graph edges.csv {answer}"));
    }
    scratch.write("edges.csv", "from,to\n0,9\n");
    scratch.refuses("features signal.csv --graph edges.csv", &["node 9", "5 rows"]);
    scratch.refuses("features --graph edges.csv --knn 5", &["--knn"]);
}
