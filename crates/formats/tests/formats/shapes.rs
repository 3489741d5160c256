use mscat_formats::{Shape, read_shape, read_table, write_ply};
use ndarray::array;

use crate::{assert_refused, file, gzip, mutation, public_data};

const OBJ: &str =
    "# a square\no thing\nv 0 0 0\nv 1 0 0 1\nvn 0 0 1\nv 9 9 9\nv 1 1 0\r\nv 0 1 0\nf 1/1/1 2//1 -2 -1\n";
const OFF: &str = "COFF\n# a square\n5 1 0\n0 0 0 1 1 1 1\n1 0 0\n9 9 9\n\n1 1 0\n0 1 0\n4 0 1 3 4 255 0 0\n";
const PLY: &str = "ply\r\nformat ascii 1.0\ncomment a square\nelement vertex 5\nproperty float nx\nproperty float z\n\
    property double x\nproperty int y\nelement face 1\nproperty list uchar uint vertex_index\n\
    property list uchar float texcoord\nend_header\nnan 0 0 0\n0 0 1 0\n0 9 9 9\n0 0 1 1\n0 0 0 1\n4 0 1 3 4 2 .5 .5\n";

const STL: &str = "solid a thing\r\nfacet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  VERTEX 1e0 0 0\n  vertex 1 1 0\n\
    endloop\nendfacet\nendsolid a thing\nsolid\nfacet normal nan nan nan\nouter loop\nvertex 0 0 0\nvertex 1 1 0\n\
    vertex 0 1 0\nendloop\nendfacet\nendsolid";

/// The triangles of `STL`, under a header that starts as text does.
fn binary_stl() -> Vec<u8> {
    let mut bytes = [format!("{:80}", "solid a thing").as_bytes(), &[2, 0, 0, 0]].concat();
    for triangle in square().triangles {
        let corners = square().points.select(ndarray::Axis(0), &triangle);
        bytes.extend([f64::NAN; 3].iter().chain(&corners).flat_map(|&value| (value as f32).to_le_bytes()));
        bytes.extend([0, 0]);
    }
    bytes
}

/// One quad, and one vertex that no face uses.
fn square() -> Shape {
    let points = array![[0., 0., 0.], [1., 0., 0.], [9., 9., 9.], [1., 1., 0.], [0., 1., 0.]];
    Shape { points, triangles: vec![[0, 1, 3], [0, 3, 4]] }
}

fn binary_ply() -> Vec<u8> {
    let mut bytes = Vec::new();
    write_ply(&mut bytes, square().points.view(), &square().triangles, &[[255, 0, 10]; 5]).unwrap();
    bytes
}

#[test]
fn every_format_gives_the_same_square() {
    for path in [
        file(".obj", OBJ),
        file(".OBJ.gz", gzip(OBJ)),
        file(".obj", OBJ.replace('\n', "\r")),
        file(".obj", OBJ.replace(" -2", " \\\n -2")),
        file(".obj", OBJ.replace("v 1 1 0", "v 1\\\n1 \\\n0")),
        file(".obj", format!("{OBJ}f 1 2\n")),
        file(".off", OFF),
        file(".off", OFF.replace("5 1 0", "5 3 0") + "2 0 1\n1 2\n"),
        file(".off", OFF.replace("COFF\n# a square\n", "OFF")),
        file("", PLY),
        file("", binary_ply()),
    ] {
        assert_eq!(read_shape(&path).unwrap(), square());
        assert_eq!(read_table(&path).unwrap().values, square().points);
    }
    let cloud = read_shape(file(".xyz", "0 0 0 7\n1 0 0 7\n9  9 9 7\n1 1 0 7\n0 1 0 7\n")).unwrap();
    assert_eq!(cloud, Shape { triangles: vec![], ..square() });
    for above in ["2\n", "2\r\nwater, at 300 K\r\n", "2\n\n"] {
        let counted = read_shape(file(".xyz", format!("{above}O 0 0 1\nH 0.5 0 0\n"))).unwrap();
        assert_eq!(counted.points, array![[0.0, 0.0, 1.0], [0.5, 0.0, 0.0]]);
    }
    let numbered = read_shape(file(".xyz", "id,Z,X,Y\n1,0.5,2,3\n")).unwrap();
    assert_eq!(numbered.points, array![[2.0, 3.0, 0.5]]);

    let header = "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty short x\nproperty short y\n\
        property char z\nend_header\n";
    let big_endian = read_shape(file("", [header.as_bytes(), &[1, 0, 0, 2, 0xff]].concat())).unwrap();
    assert_eq!(big_endian.points, array![[256.0, 2.0, -1.0]]);
}

#[test]
fn stl_welds_to_the_square_and_is_refused_when_cut_short() {
    for path in [file(".stl", STL), file(".STL", binary_stl()), file(".stl.gz", gzip(binary_stl()))] {
        let soup = read_shape(&path).unwrap();
        assert_eq!(soup.triangles, [[0, 1, 2], [3, 4, 5]]);
        assert_eq!(soup.welded().shape, square().welded().shape);
    }
    let first_solid = &STL.as_bytes()[..STL.find("endsolid").unwrap()];
    for whole in [first_solid, &binary_stl()] {
        (1..whole.len())
            .for_each(|length| assert_refused(read_shape(file(".stl", &whole[..length])), "truncated"));
    }
    assert_refused(read_shape(file(".stl", [binary_stl(), vec![0; 50]].concat())), "more facets than");
}

#[test]
fn a_concave_polygon_is_covered_exactly_from_any_first_corner() {
    let u_shape = "v 0 0 0\nv 3 0 0\nv 3 2 0\nv 2 2 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\n";
    for first in 0..8 {
        let face: String = (0..8).map(|corner| format!(" {}", (first + corner) % 8 + 1)).collect();
        let Shape { points, triangles } = read_shape(file(".obj", format!("{u_shape}f{face}"))).unwrap();
        let area = |&[a, b, c]: &[usize; 3]| {
            let (u, v) = (&points.row(b) - &points.row(a), &points.row(c) - &points.row(a));
            (u[0] * v[1] - u[1] * v[0]) / 2.0
        };
        assert!(triangles.iter().all(|triangle| area(triangle) > 0.0), "{triangles:?}");
        assert_eq!((triangles.len(), triangles.iter().map(area).sum::<f64>()), (6, 5.0));
    }
}

#[test]
fn truncated_and_inconsistent_meshes_are_refused() {
    let whole = binary_ply();
    for length in 1..whole.len() {
        assert_refused(read_shape(file(".ply", &whole[..length])), "truncated");
    }
    for (suffix, text, expected) in [
        (".ply", &PLY[..PLY.find("0 9 9 9").unwrap()], "ends after 2 of its 5 vertex entries"),
        (".ply", &PLY.replace("double x", "double w"), "lack one of the properties"),
        (".off", "OFF\n99999999999 1 0\n0 0 0\n", "ends after 1 of its 99999999999 vertex"),
        (".off", &OFF.replace("4 0 1 3 4", "4 0 1 3 5"), "face 1 uses vertex 5"),
        (".off", "OFF\n1 0 0\n0 0 0\n1 0 0\n", "line 4: there are more lines than the header counts"),
        (".off", "OFF\n3 1 3\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 2 1 0\n", "line 7: there are more lines"),
        (".ply", &PLY.replace("face 1", "face 0"), "more lines than the header counts"),
        (".obj", "v 0 0 0\nv 1 nan 0\n", "line 2: NaN is not a finite"),
        (".obj", "v 0 0 0\nv 1 0", "line 2: the line is truncated"),
        (".obj", "v 0 0 0\nf 1 1", "a face has 2 corners"),
        (".obj", "v 0 0 0\nf 0 1 1", "there is no vertex 0"),
        (".obj", "hello", "no vertices"),
        (".xyz", "3\n0 0 0\n1 0 0\n", "it has 2 of 3 points"),
        (".stl", &STL.replace("vertex 1 1", "vertex 1 nan"), "line 6: NaN"),
        (".xyz", "1 2\n3 4\n", "three numbers a line"),
    ] {
        assert_refused(read_shape(file(suffix, text)), expected);
    }
}

#[test]
fn damaged_meshes_give_an_error_or_a_sound_shape() {
    let is_sound = |path: &std::path::Path| {
        let Ok(shape) = read_shape(path) else { return false };
        for Shape { points, triangles } in [shape.welded().shape, shape] {
            assert!(points.iter().all(|coordinate| coordinate.is_finite()));
            assert!(triangles.iter().flatten().all(|&vertex| vertex < points.nrows()));
        }
        true
    };
    mutation::survives(".obj", &[OBJ.as_bytes()], is_sound);
    mutation::survives(".stl", &[STL.as_bytes(), &binary_stl()], is_sound);
    mutation::survives(".xyz", &[b"2\nwater\nO 0 0 1\nH 0.5 0 0\n"], is_sound);
    mutation::survives(".off", &[OFF.as_bytes()], is_sound);
    mutation::survives(".ply", &[PLY.as_bytes(), &binary_ply()], is_sound);
}

#[test]
#[ignore = "needs MSCAT_DATA"]
fn a_faust_scan_is_a_closed_surface() {
    let Shape { points, triangles } = read_shape(public_data("faust/tr_reg_000.ply")).unwrap();
    assert_eq!((points.nrows(), triangles.len()), (6890, 13_776));
    let scan = Shape { points, triangles: triangles.clone() };
    assert!(scan.welded().shape == scan);
    let edges: std::collections::HashSet<_> =
        triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
}
