//! Meshes and surface clouds, sound and broken.

use std::fmt::Write;

use mscat::formats::{read_shape, write_ply};
use mscat::graph::icosphere;
use mscat::scatter::content_order;
use ndarray::{Array2, ArrayView2, Axis};

use crate::scratch::{Scratch, data};

fn obj<Face: AsRef<[usize]>>(points: ArrayView2<f64>, faces: &[Face]) -> String {
    let mut text = String::new();
    points.outer_iter().for_each(|point| writeln!(text, "v {} {} {}", point[0], point[1], point[2]).unwrap());
    for face in faces {
        let corners: Vec<String> = face.as_ref().iter().map(|corner| (corner + 1).to_string()).collect();
        writeln!(text, "f {}", corners.join(" ")).unwrap();
    }
    text
}

/// Unit squares of quads that share one side, like the pages of a book.
fn book(pages: usize) -> String {
    const CELLS: usize = 20;
    let point = |row: usize, axis: usize| {
        let (line, height) = (row / (CELLS + 1), row % (CELLS + 1));
        let (page, out) = line.checked_sub(1).map_or((0, 0), |line| (line / CELLS, line % CELLS + 1));
        let (sin, cos) = (2.0 * page as f64).sin_cos();
        [cos * out as f64, sin * out as f64, height as f64][axis] / CELLS as f64
    };
    let points =
        Array2::from_shape_fn(((pages * CELLS + 1) * (CELLS + 1), 3), |(row, axis)| point(row, axis));
    let quad = |(line, height): (usize, usize)| {
        let [inner, outer] =
            [if line % CELLS == 0 { 0 } else { line }, line + 1].map(|at| at * (CELLS + 1) + height);
        [inner, outer, outer + 1, inner + 1]
    };
    obj(points.view(), &ndarray::indices((pages * CELLS, CELLS)).into_iter().map(quad).collect::<Vec<_>>())
}

/// A scratch folder with the 642-vertex sphere as `ball.obj`.
fn with_ball() -> Scratch {
    let (scratch, ball) = (Scratch::new(), icosphere(3).unwrap());
    scratch.write("ball.obj", obj(ball.vertices(), ball.faces()));
    scratch
}

/// Checks the lowest eigenvalues, in units of π².
fn assert_spectrum(mesh: &str, expected: &[f64]) {
    let scratch = Scratch::new();
    scratch.write("mesh.obj", mesh);
    scratch.run("spectrum mesh.obj --method mesh --eigenpairs 10 -o spectrum.csv");
    let table = scratch.read_table("spectrum.csv");
    let column = table.columns.iter().position(|name| name == "eigenvalue").unwrap();
    let found = &table.values.column(column) / std::f64::consts::PI.powi(2);
    let is_close = |(index, truth): (usize, &f64)| (found[index] - truth).abs() <= 0.01 * truth + 1e-8;
    assert!(expected.iter().enumerate().all(is_close), "{found}");
}

#[test]
fn an_open_mesh_of_quads_has_the_spectrum_of_an_insulated_square() {
    assert_spectrum(&book(1), &[0.0, 1.0, 1.0, 2.0, 4.0, 4.0]);
}

#[test]
fn heat_flows_across_a_non_manifold_edge() {
    // Modes in which the pages agree are the square's. Two more of each kind vanish on the spine.
    assert_spectrum(&book(3), &[0.0, 0.25, 0.25, 1.0, 1.0, 1.25, 1.25, 2.0]);
}

#[test]
fn a_face_that_repeats_a_vertex_is_ignored() {
    assert_spectrum(&(book(1) + "f 1 1 2\n"), &[0.0, 1.0, 1.0, 2.0]);
}

#[test]
fn points_without_faces_have_no_mesh_laplacian() {
    let scratch = Scratch::new();
    scratch.write("bad.obj", book(1).split('f').next().unwrap());
    scratch.refuses("embed bad.obj --method mesh -o out.ply", &["bad.obj", "no triangles"]);
    assert!(!scratch.path("out.ply").exists());
    scratch.run("features bad.obj --method spectral --eigenpairs 10");
}

#[test]
fn a_mesh_in_pieces_is_welded_and_its_points_keep_the_files_order() {
    let (scratch, ball) = (Scratch::new(), icosphere(2).unwrap());
    let write = |name: &str, points: ArrayView2<f64>, faces: &[[usize; 3]]| {
        let file = std::fs::File::create(scratch.path(name)).unwrap();
        write_ply(file, points, faces, &vec![[0; 3]; points.nrows()]).unwrap();
    };
    write("whole.ply", ball.vertices(), ball.faces());
    // Every triangle has corners of its own, one is flat, and the last point is in none.
    let corners = ball.faces().as_flattened();
    let mut points = ball.vertices().select(ndarray::Axis(0), corners);
    points.push_row(ndarray::aview1(&[9.0; 3])).unwrap();
    let mut faces: Vec<_> =
        (0..ball.faces().len()).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
    faces.push([0, 0, 1]);
    write("apart.ply", points.view(), &faces);
    scratch.write_table("signals.csv", points.view());

    let run = |command: &str, mesh: &str| {
        scratch.run(&format!("{command} {mesh}.ply --method mesh --eigenpairs 16 -o out.csv"));
        scratch.read_table("out.csv").values
    };
    let assert_near = |found: ArrayView2<f64>, expected: ArrayView2<f64>| {
        assert!((&found - &expected).iter().all(|gap| gap.abs() < 1e-3));
    };
    for command in ["spectrum", "features"] {
        assert_near(run(command, "apart").view(), run(command, "whole").view());
    }
    let expected = run("embed", "whole").select(ndarray::Axis(0), corners);
    for command in ["embed", "embed --signals signals.csv"] {
        let values = run(command, "apart");
        assert_near(values.slice(ndarray::s![..-1, ..]), expected.view());
        assert!(values.row(corners.len()).iter().all(|&value| value == 0.0));
    }
    scratch.run("convert apart.ply -o points.csv");
    assert_near(scratch.read_table("points.csv").values.view(), points.view());
}

#[test]
fn truncated_files_are_refused() {
    let (scratch, ball) = (Scratch::new(), icosphere(0).unwrap());
    let mut ply = Vec::new();
    write_ply(&mut ply, ball.vertices(), ball.faces(), &[[0; 3]; 12]).unwrap();
    let off = "OFF\n4 4 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3";
    for (name, whole) in [("cut.ply", ply.as_slice()), ("cut.off", off.as_bytes())] {
        scratch.write(name, whole);
        scratch.run(&format!("spectrum {name} --method mesh"));
        for length in (0..whole.len()).rev().step_by(whole.len() / 12) {
            scratch.write(name, &whole[..length]);
            scratch.refuses(&format!("spectrum {name} --method mesh"), &[name]);
        }
    }
    scratch.write("cut.obj", book(1) + "f 1 2");
    scratch.refuses("spectrum cut.obj --method mesh", &["cut.obj", "2 corners"]);
}

/// Checks that renumbering the vertices leaves the q-th roots of SHOT's moments as they were.
fn assert_order_is_ignored(points: ArrayView2<f64>, triangles: &[[usize; 3]], options: &str) {
    let (scratch, order) = (Scratch::new(), content_order(points, 1));
    let mut place = vec![0; order.len()];
    order.iter().enumerate().for_each(|(new, &old)| place[old] = new);
    let renumbered: Vec<_> = triangles.iter().rev().map(|face| face.map(|corner| place[corner])).collect();
    scratch.write("before.obj", obj(points, triangles));
    scratch.write("after.obj", obj(points.select(Axis(0), &order).view(), &renumbered));
    let [before, after] = ["before", "after"].map(|name| {
        scratch.run(&format!("features {name}.obj {options} -o {name}.npy"));
        let moments = mscat::formats::read_array(scratch.path(&format!("{name}.npy"))).unwrap();
        moments
            .iter()
            .zip((1..=4).cycle())
            .map(|(moment, q)| moment.powf(1.0 / f64::from(q)))
            .collect::<Vec<_>>()
    });
    assert_eq!(before.len(), 352 * 184);
    for (before, after) in before.chunks(184).zip(after.chunks(184)) {
        // Each side is within 1e-4 of the root mean square of the signal's finest wavelet.
        let allowed = 2e-4 * before[5] + 1e-9;
        assert!(before.iter().zip(after).all(|(a, b)| (a - b).abs() <= allowed), "{options}");
    }
}

#[test]
fn the_order_of_the_vertices_does_not_matter() {
    let ball = icosphere(3).unwrap();
    let noise = mscat_datasets::clouds::white_noise(642, 3, 0);
    let potato = &ball.vertices() * &ndarray::array![1.0, 0.7, 0.5] + 0.01 * noise;
    for method in ["spectral", "mesh"] {
        let options = format!("--method {method} --eigenpairs 30 --signals shot:0.5");
        assert_order_is_ignored(potato.view(), ball.faces(), &options);
    }
}

#[test]
#[ignore = "needs MSCAT_DATA"]
fn the_order_of_a_scans_vertices_does_not_matter() {
    let scan = read_shape(data("faust/tr_reg_037.ply")).unwrap();
    let options = "--method spectral --epsilon 4e-4 --eigenpairs 80 --time 0.002 --signals shot:0.1";
    assert_order_is_ignored(scan.points.view(), &scan.triangles, options);
}

#[test]
fn signed_coefficients_add_up_to_the_signal() {
    let scratch = with_ball();
    scratch.run("embed ball.obj --method mesh --scales 2 --signed -o all.csv");
    let all = scratch.read_table("all.csv");
    assert_eq!(all.columns[4..8], ["y|j=0", "y|j=1", "y|j=2", "y|low-pass"]);
    let sums = all.values.into_shape_with_order((642, 3, 4)).unwrap().sum_axis(Axis(2));
    assert!((sums - icosphere(3).unwrap().vertices()).iter().all(|error| error.abs() < 1e-4));
}

#[test]
fn one_column_is_that_column_of_the_whole() {
    let scratch = with_ball();
    scratch.run("embed ball.obj --method mesh -o all.csv");
    scratch.run("embed ball.obj --method mesh --column y|j=3.5 -o one.csv");
    let (all, one) = (scratch.read_table("all.csv"), scratch.read_table("one.csv"));
    assert_eq!(one.columns, ["y|j=3.5"]);
    let column = all.columns.iter().position(|name| name == "y|j=3.5").unwrap();
    assert!((&all.values.column(column) - &one.values.column(0)).iter().all(|error| error.abs() < 1e-5));
    scratch.refuses("embed ball.obj --column w|j=1", &["\"w|j=1\"", "x|j=0"]);
}

#[test]
fn a_ply_is_red_where_positive_and_blue_where_negative() {
    let scratch = with_ball();
    scratch.run("embed ball.obj --method mesh --signed --column z|j=4 -o out.ply");
    let shape = read_shape(scratch.path("out.ply")).unwrap();
    assert_eq!(shape.triangles, icosphere(3).unwrap().faces());
    // A vertex takes 15 bytes, the last three its colour, and a face 13. The height is an eigenfunction.
    let bytes = std::fs::read(scratch.path("out.ply")).unwrap();
    let vertices = bytes[..bytes.len() - 13 * 1280].rchunks(15).take(642).rev();
    for (vertex, height) in vertices.zip(shape.points.column(2)).filter(|(_, height)| height.abs() > 0.05) {
        assert_eq!(vertex[12].cmp(&vertex[14]), height.total_cmp(&0.0));
    }

    let message = scratch.run("embed ball.obj -o default.ply").stderr;
    assert!(String::from_utf8_lossy(&message).contains("'x|j=0'"));
    scratch.write_table("flat.csv", shape.points.select(Axis(1), &[0, 1]).view());
    scratch.refuses("embed flat.csv -o flat.ply", &["flat.csv", "2 columns"]);
}
