//! Reading and writing simulated tables and meshes.

use criterion::{Criterion, criterion_group, criterion_main};
use mscat::formats::{Output, read_shape, read_table, write_csv, write_npy, write_ply};
use mscat_datasets::clouds::white_noise;
use mscat_datasets::surfaces::bodies::body;

fn tables(criterion: &mut Criterion) {
    let (cells, folder) = (white_noise(100_000, 14, 0), tempfile::tempdir().unwrap());
    let header: Vec<String> = (0..14).map(|column| format!("marker {column}")).collect();
    for name in ["cells.csv", "cells.csv.gz", "cells.npy"] {
        let path = folder.path().join(name);
        let write = || {
            let mut output = Output::create(&path)?;
            match name.ends_with("npy") {
                true => write_npy(&mut output, cells.view())?,
                false => write_csv(&mut output, &header, cells.view())?,
            }
            output.commit()
        };
        write().unwrap();
        criterion.bench_function(&format!("write/{name}"), |b| b.iter(|| write().unwrap()));
        criterion.bench_function(&format!("read/{name}"), |b| b.iter(|| read_table(&path).unwrap()));
    }
}

fn meshes(criterion: &mut Criterion) {
    let (shape, folder) = (body(0, 0), tempfile::tempdir().unwrap());
    let mut ply = Vec::new();
    write_ply(&mut ply, shape.points.view(), &shape.triangles, &vec![[0; 3]; shape.points.nrows()]).unwrap();
    let vertices = shape.points.outer_iter().map(|p| format!("v {:.6} {:.6} {:.6}\n", p[0], p[1], p[2]));
    let faces = shape.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    for (name, bytes) in [("body.ply", ply), ("body.obj", vertices.chain(faces).collect::<String>().into())] {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        criterion.bench_function(&format!("read/{name}"), |b| b.iter(|| read_shape(&path).unwrap()));
    }
}

criterion_group! { name = benches; config = Criterion::default().sample_size(10); targets = tables, meshes }
criterion_main!(benches);
