//! Folders of results, and names for the files in them.

use std::fs;
use std::path::Path;

use mscat_formats::{OutputFolder, file_names};

fn filled(path: &Path, inputs: &[&Path], names: &[&str]) -> std::io::Result<OutputFolder> {
    let mut folder = OutputFolder::create(path, inputs.iter().copied())?;
    names.iter().try_for_each(|name| folder.add(name, |file| write!(file, "this is {name}")))?;
    Ok(folder)
}

#[test]
fn nothing_appears_until_the_commit() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("new/results");
    drop(filled(&path, &[], &["a.csv"]).unwrap());
    let folder = filled(&path, &[], &["a.csv", "cells/b.csv"]).unwrap();
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
    folder.commit().unwrap();
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    for name in ["a.csv", "cells/b.csv"] {
        assert_eq!(fs::read_to_string(path.join(name)).unwrap(), format!("this is {name}"));
    }
}

#[test]
fn a_second_run_removes_only_what_the_first_wrote_and_never_an_input() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path();
    filled(path, &[], &["old.csv", "read.csv", "both.csv"]).unwrap().commit().unwrap();
    fs::write(path.join("notes.txt"), "mine").unwrap();
    let input = path.join("read.csv");
    filled(path, &[&input], &["both.csv"]).unwrap().commit().unwrap();
    let exists = ["old.csv", "read.csv", "both.csv", "notes.txt"].map(|name| path.join(name).exists());
    assert_eq!(exists, [false, true, true, true]);

    for (name, cause) in
        [("read.csv", "is an input"), ("../up.csv", "outside"), ("notes.txt/a", "not a directory")]
    {
        let error = filled(path, &[&input], &[name]).err().unwrap().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn names_become_safe_and_distinct_and_safe_ones_stay() {
    let names = ["a/b", "a_b", "A_B", "../x", "", "nul.fcs", "-rf", "Zoë 1.fcs"];
    assert_eq!(file_names(names), ["a_b-3", "a_b", "A_B-2", "_.._x", "_", "_nul.fcs", "_-rf", "Zoë 1.fcs"]);
    let long = file_names(["é".repeat(300), "é".repeat(301)]);
    assert!(long[0] != long[1] && long.iter().all(|stem| stem.len() < 250));
}
