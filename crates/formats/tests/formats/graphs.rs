//! Edge lists and adjacency matrices, as programs write them.

use mscat_formats::ndarray::{Array2, array};
use mscat_formats::{GraphDialect, GraphFile, GraphFormat, Result, read_graph, write_npy};

use crate::{assert_refused, file, gzip};

fn read(content: impl AsRef<[u8]>) -> Result<GraphFile> {
    read_graph(file(".txt", content), &GraphDialect::default())
}

fn npy(array: Array2<f64>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_npy(&mut bytes, array.view()).unwrap();
    bytes
}

/// Each edge as `from-to:weight`, in order.
fn spelt(graph: &GraphFile) -> String {
    let name = |node: u32| graph.names.get(node as usize).cloned().unwrap_or_else(|| node.to_string());
    let edges =
        graph.edges.iter().map(|edge| format!("{}-{}:{}", name(edge.from), name(edge.to), edge.weight));
    let mut edges: Vec<_> = edges.collect();
    edges.sort();
    edges.join(" ")
}

#[test]
fn edge_lists_are_read_as_their_writers_meant() {
    let (plain, weighted, named) = ("0-1:1 1-2:1 2-3:1", "0-1:0.5 1-2:2", "a-b:1 b-c:1");
    for (content, expected) in [
        ("0,1\n1,2\n2,3\n", plain),
        ("\u{feff}start;end\r\n0;1\r\n1;2\r\n2;3\r\n", plain),
        ("# Undirected graph\n# FromNodeId\tToNodeId\n0\t1\n1\t2\n2\t3\n", plain),
        ("0 1 {}\n1 2 {}\n2 3 {}\n", plain),
        ("0.000e+00 1.000e+00\n1.000e+00 2.000e+00\n2.0 3\n", plain),
        (",source,target\n0,0,1\n1,1,2\n2,2,3\n", plain),
        ("0 1 {'weight': 0.5}\n1 2 {'weight': 2}\n", weighted),
        ("0;1;0,5\n1;2;2\n", weighted),
        ("\"from\" \"to\" \"weight\"\n\"1\" 0 1 0.5\n\"2\" 1 2 2\n", weighted),
        ("Id,Target,Source,Type,Weight\n7,1,0,Undirected,0.5\n8,2,1,Undirected,2\n", weighted),
        ("source,target,weight\n0,1,0.5\n1,2,2\n", weighted),
        ("a b\nb c\n", named),
        ("#node1\tnode2\na\tb\nb\tc\n", named),
        ("left,right,weight\na,b,1\nb,c,1\n", named),
        ("0,1,1\n1,2,1\n0,2,1\n", "0-1:1 0-2:1 1-2:1"),
        ("007,1e5\n1e5,x\n", "007-1e5:1 1e5-x:1"),
    ] {
        let graph = read(content).unwrap_or_else(|error| panic!("{content:?}: {error}"));
        assert_eq!((graph.format, spelt(&graph).as_str()), (GraphFormat::Edges, expected), "{content:?}");
    }
    assert_eq!(spelt(&read(gzip("0,1\n1,2\n2,3\n")).unwrap()), plain);
    assert_eq!(spelt(&read(npy(array![[0., 1., 0.5], [1., 2., 2.]])).unwrap()), weighted);
    assert_eq!(
        spelt(&read(npy(array![[0., 1., 2., 3.], [1., 2., 3., 4.]])).unwrap()),
        format!("{plain} 3-4:1")
    );
}

#[test]
fn matrices_are_read_with_and_without_names() {
    let (numbered, named) = ("0-1:2 1-0:2 1-2:1 2-1:1", "a-b:2 b-a:2 b-c:1 c-b:1");
    let market = |rest: &str| format!("%%MatrixMarket matrix {rest}");
    for (content, expected) in [
        ("0,2,0,0\n2,0,1,0\n0,1,0,0\n0,0,0,0\n".into(), numbered),
        ("0,1,2,3\n0,2,0,0\n2,0,1,0\n0,1,0,0\n0,0,0,0\n".into(), numbered),
        (",0,1,2,3\n0,0,2,0,0\n1,2,0,1,0\n2,0,1,0,0\n3,0,0,0,0\n".into(), numbered),
        ("a,b,c,d\n0,2,0,0\n2,0,1,0\n0,1,0,0\n0,0,0,0\n".into(), named),
        ("a,0,2,0,0\nb,2,0,1,0\nc,0,1,0,0\nd,0,0,0,0\n".into(), named),
        ("gene,d,c,b,a\na,0,0,2,0\nb,0,1,0,2\nc,0,0,1,0\nd,0,0,0,0\n".into(), named),
        ("V1 V2 V3 V4\na 0 2 0 0\nb 2 0 1 0\nc 0 1 0 0\nd 0 0 0 0\n".into(), named),
        (market("coordinate real symmetric\n%\n4 4 2\n2 1 2\n3 2 1\n"), numbered),
        (market("coordinate integer general\n4 4 4\n2 1 2\n3 2 1\n1 2 2\n2 3 1\n"), numbered),
        (market("coordinate pattern general\n4 4 1\n2 1\n"), "1-0:1"),
        (market("array real symmetric\n4 4\n0\n2\n0\n0\n0\n1\n0\n0\n0\n0\n"), numbered),
    ] {
        let graph = read(&content).unwrap_or_else(|error| panic!("{content:?}: {error}"));
        let found = (graph.format, graph.nodes, spelt(&graph));
        assert_eq!(found, (GraphFormat::Matrix, 4, expected.into()), "{content:?}");
    }
    assert_eq!(spelt(&read("0,2,0\n2,0,1\n0,1,0\n").unwrap()), numbered);
    assert_eq!(spelt(&read(npy(array![[0., 2., 0.], [2., 0., 1.], [0., 1., 0.]])).unwrap()), numbered);
}

#[test]
fn what_can_be_read_in_two_ways_is_asked_and_the_answer_is_followed() {
    let format = |format| GraphDialect { format: Some(format), ..GraphDialect::default() };
    let header = |header| GraphDialect { header: Some(header), ..GraphDialect::default() };
    let weights = |column: &str| GraphDialect { weights: Some(column.into()), ..GraphDialect::default() };
    for (content, option, dialect, expected) in [
        ("0,1\n1,2\n", "graph_format", format(GraphFormat::Edges), "0-1:1 1-2:1"),
        ("0,1\n1,2\n", "graph_format", format(GraphFormat::Matrix), "0-1:1 1-0:1 1-1:2"),
        ("a,b\nc,d\n", "edge_header", header(false), "a-b:1 c-d:1"),
        ("a,b\nc,d\n", "edge_header", header(true), "c-d:1"),
        ("from,to,distance\na,b,3\n", "edge_weights", weights("none"), "a-b:1"),
        ("from,to,count\na,b,3\n", "edge_weights", weights("count"), "a-b:3"),
        ("1 2 5 7\n2 3 5 8\n", "edge_weights", weights("4"), "1-2:7 2-3:8"),
    ] {
        assert_refused(read(content), &format!("`{option}"));
        assert_eq!(spelt(&read_graph(file(".csv", content), &dialect).unwrap()), expected, "{content:?}");
    }
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (content, expected) in [
        ("# a comment\na,b,1\nb,c,-1\n", "line 3: the weight is -1"),
        ("a,b,1\nb,c,NaN\n", "line 2: NaN is not a finite number"),
        ("a,b,1\nb,c,1\nc,d\n", "line 3: the rows are ragged"),
        ("a,b\nb,\n", "line 2: the value is empty"),
        ("0.5,1.5\n2.5,0.1\n1,1\n7,1\n", "line 1: 0.5 is no node"),
        ("source,target\n", "holds no edges"),
        ("1\n2\n3\n", "needs two columns"),
        ("a,b,c,a\n0,1,0,0\n1,0,0,0\n0,0,0,0\n0,0,0,0\n", "\"a\" is repeated"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 0\n", "must be square"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n", "1 of 2 entries"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 3 1\n", "line 3: the index 3 is outside"),
        ("%%MatrixMarket matrix coordinate real general\n9999999999 9999999999 0\n", "over the limit"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 NA\n", "line 2: the matrix's size must be"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 NA\n", "line 3: NaN is not a finite"),
        ("%%MatrixMarket matrix coordinate complex hermitian\n2 2 0\n", "is no graph"),
    ] {
        assert_refused(read(content), expected);
    }
}
