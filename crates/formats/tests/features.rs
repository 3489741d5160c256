//! A reader that was left out names its Cargo feature. Run this with `--no-default-features` too.

use std::path::Path;

use mscat_formats::{Sheet, read_image, read_recording, read_table};

#[test]
fn a_reader_works_or_names_its_feature() {
    let fixture = |name| Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
    for (feature, is_on, error) in [
        ("audio", cfg!(feature = "audio"), read_recording(fixture("ramps_16.flac")).err()),
        ("excel", cfg!(feature = "excel"), Sheet::read(fixture("simulated_sheet.xlsx")).err()),
        ("hdf5", cfg!(feature = "hdf5"), read_table(fixture("simulated_plain.h5ad")).err()),
        ("images", cfg!(feature = "images"), read_image(fixture("grey.png")).err()),
    ] {
        let names_it = error.map(|error| error.to_string().ends_with(&format!("Cargo feature {feature:?}")));
        assert_eq!(names_it, (!is_on).then_some(true), "{feature}");
    }
}
