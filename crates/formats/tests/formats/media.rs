use std::fs;

use mscat_formats::{Recording, read_image, read_image_as_stored, read_recording, read_wav};
use ndarray::{Array2, array};

use crate::{assert_refused, file, fixture, mutation};

/// Stereo at 8 kHz, with a chunk of odd length before the data.
fn wav(encoding: u8, size: u8, data: &[u8]) -> Vec<u8> {
    let format = [encoding, 0, 2, 0, 0x40, 0x1f, 0, 0, 0, 0, 0, 0, 2 * size, 0, 8 * size, 0];
    let length = (data.len() as u32).to_le_bytes();
    [b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0", &format[..], b"LIST\x01\0\0\0x\0data", &length, data].concat()
}

#[test]
fn every_sample_type_gives_the_same_sound() {
    let expected = Recording { samples: array![[0.5, -1.0], [0.0, 0.25]], rate: 8000 };
    let mut files = vec![
        wav(1, 1, &[192, 0, 128, 160]),
        wav(3, 4, &[0.5, -1.0, 0.0, 0.25].map(f32::to_le_bytes).concat()),
        fs::read(fixture("stereo_f64.wav")).unwrap(),
    ];
    for size in 2..=4 {
        let data = [0x40, 0x80, 0, 0x20].map(|top| [vec![0; size - 1], vec![top]].concat());
        files.push(wav(1, size as u8, &data.concat()));
    }
    for bytes in &files {
        assert_eq!(read_wav(file("", bytes)).unwrap(), expected);
        assert_refused(read_wav(file("", &bytes[..bytes.len() - 1])), "truncated");
    }
    assert_refused(read_wav(file("", wav(17, 1, &[0, 0]))), "encoding 17");
    assert_refused(read_wav(file("", wav(1, 2, &[]))), "no samples");
    assert_refused(read_wav(file("", wav(3, 4, &[0xff; 8]))), "row 1: NaN");
    mutation::survives("", &files.iter().map(Vec::as_slice).collect::<Vec<_>>(), |path| {
        read_wav(path).is_ok()
    });
}

#[test]
fn streamed_and_64_bit_containers_give_the_same_sound() {
    let plain = wav(1, 2, &[0, 0x40, 0, 0x80, 0, 0, 0, 0x20]);
    let expected = read_recording(file("", &plain)).unwrap();
    let (header, data) = (&plain[..plain.len() - 12], &plain[plain.len() - 8..]);
    for length in [0, 0x7fff_0000, 0x7fff_f000, 0x7fff_ffff, 0x8000_0000, u32::MAX - 36, u32::MAX] {
        assert_eq!(read_wav(file("", [header, &length.to_le_bytes(), data].concat())).unwrap(), expected);
    }
    let sizes = [100, 8, 2].map(u64::to_le_bytes).concat();
    let large = [b"RF64", b"BW64"].map(|kind| {
        [kind, &b"\xff\xff\xff\xffWAVEds64\x1c\0\0\0"[..], &sizes, &[0; 4], &header[12..], &[0xff; 4], data]
            .concat()
    });
    for bytes in &large {
        assert_eq!(read_wav(file("", [bytes, &b"LIST\0\0\0\0"[..]].concat())).unwrap(), expected);
        assert_refused(read_wav(file("", &bytes[..bytes.len() - 4])), "truncated");
    }
    mutation::survives("", &[&large[0]], |path| read_wav(path).is_ok());
}

#[test]
fn telephone_codes_have_the_values_of_g_711() {
    let mu_law = read_wav(file("", wav(7, 1, &[0xff, 0x80, 0x00, 0xfe]))).unwrap();
    assert_eq!(mu_law.samples * 32768.0, array![[0.0, 32124.0], [-32124.0, 8.0]]);
    let a_law = read_wav(file("", wav(6, 1, &[0xd5, 0xaa, 0x2a, 0x55]))).unwrap();
    assert_eq!(a_law.samples * 32768.0, array![[8.0, 32256.0], [-32256.0, -8.0]]);
}

#[test]
fn flac_is_exact_or_refused() {
    let ramps = Array2::from_shape_fn((5000, 2), |(at, channel)| {
        [(at % 256) as f64 - 128.0, (at / 40) as f64][channel]
    });
    let expected = Recording { samples: ramps / 128.0, rate: 8000 };
    let files = ["ramps_16.flac", "ramps_24.flac"].map(|name| fs::read(fixture(name)).unwrap());
    for bytes in &files {
        assert_eq!(read_recording(file("", bytes)).unwrap(), expected);
        for length in (5..bytes.len()).step_by(7) {
            assert_refused(read_recording(file("", &bytes[..length])), "truncated");
        }
    }
    mutation::survives("", &files.each_ref().map(Vec::as_slice), |path| {
        read_recording(path).inspect(|sound| assert!(sound.samples == expected.samples)).is_ok()
    });
}

/// EXIF data that holds an orientation alone.
fn exif(orientation: u8, big_endian: bool) -> Vec<u8> {
    match big_endian {
        true => [&b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"[..], &[orientation], &[0; 6]].concat(),
        false => [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation], &[0; 7]].concat(),
    }
}

fn jpeg_with(exif: &[u8]) -> Vec<u8> {
    let plain = fs::read(fixture("colour.jpg")).unwrap();
    [&plain[..2], &[0xff, 0xe1, 0, 8 + exif.len() as u8], b"Exif\0\0", exif, &plain[2..]].concat()
}

fn png_with(exif: &[u8]) -> Vec<u8> {
    let plain = fs::read(fixture("colour.png")).unwrap();
    let chunk = [b"eXIf", exif].concat();
    let mut checksum = flate2::Crc::new();
    checksum.update(&chunk);
    [&plain[..33], &(exif.len() as u32).to_be_bytes(), &chunk, &checksum.sum().to_be_bytes(), &plain[33..]]
        .concat()
}

#[test]
fn an_image_is_turned_as_its_exif_data_says() {
    // The standard names the side of the picture on which the first stored row lies, and the first stored column.
    let sides = [
        "top left",
        "top right",
        "bottom right",
        "bottom left",
        "left top",
        "right top",
        "right bottom",
        "left bottom",
    ];
    for (orientation, sides) in (1..).zip(sides) {
        let (row_side, column_side) = sides.split_once(' ').unwrap();
        for bytes in [jpeg_with(&exif(orientation, true)), png_with(&exif(orientation, false))] {
            let path = file("", bytes);
            let stored = read_image_as_stored(&path).unwrap();
            let upright = read_image(&path).unwrap();
            assert!(
                stored.dim() == (3, 10, 20) && upright.len() == stored.len() && upright.is_standard_layout()
            );
            let (_, height, width) = upright.dim();
            for ((channel, y, x), &value) in upright.indexed_iter() {
                let from = |side| match side {
                    "top" => y,
                    "bottom" => height - 1 - y,
                    "left" => x,
                    _ => width - 1 - x,
                };
                assert_eq!(value, stored[[channel, from(row_side), from(column_side)]], "{sides}");
            }
        }
    }
}

#[test]
fn padding_and_broken_exif_data_do_not_stop_a_photograph() {
    let plain = fs::read(fixture("colour.jpg")).unwrap();
    let expected = read_image(fixture("colour.jpg")).unwrap();
    let padded = [0xdb, 0xc0, 0xda].map(|marker| {
        let at = plain.windows(2).position(|bytes| bytes == [0xff, marker]).unwrap();
        [&plain[..at], &[0; 9], &plain[at..]].concat()
    });
    for bytes in padded.into_iter().chain([jpeg_with(b"MM\0*junk"), jpeg_with(&exif(0, true))]) {
        assert_eq!(read_image(file("", &bytes)).unwrap(), expected);
        assert_refused(read_image(file("", &bytes[..bytes.len() - 30])), "truncated");
    }
    mutation::survives("", &[&jpeg_with(&exif(6, true))], |path| read_image(path).is_ok());
}

#[test]
fn images_match_their_formula_and_are_refused_when_cut_short() {
    for (name, channels, tolerance) in [
        ("grey.png", 1, 1e-9),
        ("grey16.png", 1, 1e-9),
        ("alpha.png", 1, 1e-9),
        ("colour.png", 3, 1e-9),
        ("palette.png", 3, 1e-9),
        ("grey.jpg", 1, 3.0),
        ("colour.jpg", 3, 3.0),
    ] {
        let image = read_image(fixture(name)).unwrap();
        assert_eq!(image.dim(), (channels, 10, 20), "{name}");
        for ((channel, row, column), value) in image.indexed_iter() {
            let grey = (4 * row + 8 * column) as f64;
            let error = 255.0 * value - [grey, 255.0 - grey, 100.0][channel];
            assert!(error.abs() <= tolerance, "{name} is out by {error}");
        }
        let bytes = fs::read(fixture(name)).unwrap();
        assert_refused(read_image(file("", &bytes[..bytes.len() - 30])), "truncated");
    }
}

#[test]
fn an_image_that_claims_a_vast_size_is_refused() {
    let mut bytes = fs::read(fixture("grey.jpg")).unwrap();
    let frame = bytes.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    bytes[frame + 5..frame + 9].fill(0xf0);
    assert_refused(read_image(file("", bytes)), "limit of 67108864 pixels");
}

#[test]
fn damaged_images_do_not_panic() {
    let originals = ["colour.jpg", "grey.jpg", "palette.png"].map(|name| fs::read(fixture(name)).unwrap());
    mutation::survives("", &originals.each_ref().map(Vec::as_slice), |path| read_image(path).is_ok());
}
