//! Every way in which writing can end, for every command that writes.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use mscat::formats::write_npy;
use mscat_datasets::clouds::white_noise;

use crate::scratch::Scratch;

/// A command that lacks only its output, and the files that it reads.
const WRITERS: [(&str, &[&str]); 16] = [
    ("features s0.csv --signals s1.csv --markers markers -o", &["s0.csv", "s1.csv", "markers"]),
    ("features --cohort sheet.csv --order 1 -o", &["sheet.csv", "s7.csv"]),
    ("embed s0.csv --signals s1.csv -o", &["s0.csv", "s1.csv"]),
    ("spectrum s0.csv --eigenpairs 8 -o", &["s0.csv"]),
    ("condense s0.csv --below 9 -o", &["s0.csv"]),
    ("condense s0.csv --below 9 --clusters", &["s0.csv"]),
    ("evaluate sheet.csv --order 1 --permutations 9 --markers markers --json", &["s3.csv", "markers"]),
    ("evaluate sheet.csv --order 1 --permutations 9 --report", &["sheet.csv", "s3.csv"]),
    ("fit sheet.csv --order 1 -o", &["sheet.csv", "s3.csv"]),
    ("predict model --cohort sheet.csv -o", &["model", "sheet.csv", "s3.csv"]),
    ("validate model new.csv --json", &["model", "new.csv", "n3.csv"]),
    ("validate model new.csv --report", &["model", "new.csv", "n3.csv"]),
    ("inspect sheet.csv --panel panel.csv --json", &["sheet.csv", "s3.csv", "panel.csv"]),
    ("convert s0.csv --compensate spillover.csv -o", &["s0.csv", "spillover.csv"]),
    ("series s0.csv -o", &["s0.csv"]),
    ("image image.npy -o", &["image.npy"]),
];

const EXPORT: &str = "evaluate sheet.csv --order 1 --permutations 9 --export";

/// Simulated inputs for all of them, and an earlier result called `out`.
fn inputs() -> Scratch {
    let scratch = Scratch::new();
    for (name, stem, seed) in [("sheet.csv", "s", 0), ("new.csv", "n", 8)] {
        let mut sheet = "file,label\n".to_owned();
        for sample in 0..8 {
            scratch.write_table(&format!("{stem}{sample}.csv"), white_noise(128, 2, seed + sample).view());
            sheet += &format!("{stem}{sample}.csv,{}\n", ["ill", "well"][sample as usize % 2]);
        }
        scratch.write(name, sheet);
    }
    scratch.write("panel.csv", "fcs_colname,antigen\nc0,CD4\nc1,CD8\n");
    scratch.write("markers", "c0\nc1\n");
    scratch.write("spillover.csv", "c0,c1\n1,0.1\n0.2,1\n");
    write_npy(File::create(scratch.path("image.npy")).unwrap(), white_noise(16, 16, 0).view()).unwrap();
    scratch.run("fit sheet.csv --order 1 -o model");
    scratch.write("out", "earlier");
    scratch
}

/// Every file under a folder, hidden ones too, with its content.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => contents(&path),
        false => BTreeMap::from([(path.clone(), fs::read(path).unwrap())]),
    };
    entries.flat_map(read).collect()
}

/// A shell line in which `mscat` is the binary under test.
fn shell(scratch: &Scratch, line: &str) -> Command {
    let mut command = Command::new("sh");
    let line = line.replace("mscat", "exec \"$0\"");
    command.args(["-c", &line, env!("CARGO_BIN_EXE_mscat")]).current_dir(scratch.path(""));
    command
}

#[track_caller]
fn assert_fails(output: Output, phrase: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains(phrase), "{}: {message}", output.status);
}

#[test]
fn a_full_disk_or_an_unwritable_output_is_named_and_changes_nothing() {
    let scratch = inputs();
    let before = contents(&scratch.path(""));
    // A limit on the size of files fails a write as a full disk does.
    let when_full =
        |line: &str| shell(&scratch, &format!("trap '' XFSZ; ulimit -f 0; {line}")).output().unwrap();
    for (command, _) in WRITERS {
        assert_fails(when_full(&format!("mscat {command} out")), "cannot write out: File too large");
        scratch.refuses(&format!("{command} /dev/full"), &["cannot write /dev/full: No space left"]);
        for unwritable in ["no/out", "out/below", ".", "folder/"] {
            scratch.refuses(&format!("{command} {unwritable}"), &[&format!("cannot write {unwritable}: ")]);
        }
    }
    assert_fails(when_full(&format!("mscat {EXPORT} folder")), "File too large");
    // The export is whole by the time that the report fails.
    scratch.refuses(&format!("{EXPORT} folder --report /dev/full"), &["No space left"]);
    scratch.refuses(&format!("{EXPORT} out/below"), &["cannot write out/below"]);
    assert!(!scratch.path("folder").exists());
    assert_fails(when_full("mscat demo new"), "File too large");
    std::fs::remove_dir(scratch.path("new")).expect("nothing is left in the folder");
    scratch.refuses("demo out/below", &["cannot write out/below"]);
    for command in ["convert s0.csv", "completions bash", "--help"] {
        let output = shell(&scratch, &format!("mscat {command} > /dev/full")).output().unwrap();
        assert_fails(output, "cannot write standard output: No space left");
    }
    assert!(contents(&scratch.path("")) == before);
}

#[test]
fn a_closed_pipe_ends_quietly_and_costs_no_other_output() {
    let scratch = inputs();
    let into_closed_pipe = |arguments: &str| {
        let (_, writer) = std::io::pipe().unwrap();
        let output = scratch.command(arguments).stdout(writer).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !message.contains("error"), "{arguments}: {message}");
    };
    WRITERS.iter().for_each(|(command, _)| into_closed_pipe(&format!("{command} /dev/stdout")));
    ["completions bash", "--help"].into_iter().for_each(into_closed_pipe);
    into_closed_pipe("condense s0.csv --below 9 --clusters /dev/stdout -o centroids.csv");
    assert_eq!(scratch.read_table("centroids.csv").columns, ["c0", "c1", "size"]);
}

#[test]
fn an_input_is_never_written_by_any_name() {
    let scratch = inputs();
    let before = contents(&scratch.path(""));
    for (command, files) in WRITERS {
        for file in files {
            std::os::unix::fs::symlink(file, scratch.path("soft")).unwrap();
            fs::hard_link(scratch.path(file), scratch.path("hard")).unwrap();
            for name in [file, &*format!("./{file}"), "soft", "hard"] {
                scratch.refuses(&format!("{command} {name}"), &["is an input"]);
            }
            ["soft", "hard"].iter().for_each(|name| fs::remove_file(scratch.path(name)).unwrap());
        }
    }
    assert_fails(shell(&scratch, "mscat convert s0.csv >> s0.csv").output().unwrap(), "is an input");
    scratch.refuses("series s0.csv -o new --paths ./new", &["the same file"]);
    let twice = shell(&scratch, "mscat condense s0.csv --clusters out >> out").output().unwrap();
    assert_fails(twice, "the same file");
    assert!(contents(&scratch.path("")) == before);
}

#[test]
fn streams_and_links_get_what_a_file_would() {
    let scratch = inputs();
    let expected = scratch.run("convert s0.csv").stdout;
    assert!(Command::new("mkfifo").arg(scratch.path("fifo")).status().unwrap().success());
    let mut child = scratch.command("convert s0.csv -o fifo").spawn().unwrap();
    assert_eq!(fs::read(scratch.path("fifo")).unwrap(), expected);
    assert!(child.wait().unwrap().success());

    std::os::unix::fs::symlink("not-yet", scratch.path("link")).unwrap();
    scratch.run("convert s0.csv -o link");
    assert_eq!(fs::read(scratch.path("not-yet")).unwrap(), expected);

    let piped = shell(&scratch, "cat s0.csv | mscat convert --raw /dev/stdin").output().unwrap();
    assert_eq!(piped.stdout, expected);

    let both = "condense s0.csv --below 9 --clusters /dev/stdout";
    assert!(shell(&scratch, &format!("mscat {both} > both")).output().unwrap().status.success());
    assert_eq!(fs::read(scratch.path("both")).unwrap(), scratch.run(both).stdout);
}

fn signal(child: &Child, signal: i32) {
    // SAFETY: the process is this test's own child, which has not been waited for.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

/// Whether the process has a nameless file open with at least this many bytes in it.
fn has_draft(child: &Child, bytes: u64) -> bool {
    let files = fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten().map(|entry| entry.path());
    let mut nameless = files
        .filter(|file| fs::read_link(file).is_ok_and(|path| path.to_string_lossy().ends_with("(deleted)")));
    nameless.any(|file| fs::metadata(file).is_ok_and(|metadata| metadata.len() >= bytes))
}

/// Sends the signal once `is_time`, and checks that the process dies of it without a word.
fn interrupt(mut command: Command, number: i32, is_time: impl Fn(&Child) -> bool) {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let _never_ends = child.stdin.take();
    let start = std::time::Instant::now();
    while !is_time(&child) {
        assert!(start.elapsed().as_secs() < 120, "{command:?} is stuck before it opens its output");
        assert!(child.try_wait().unwrap().is_none(), "{command:?} ended too soon");
        std::thread::yield_now();
    }
    signal(&child, number);
    let mut message = String::new();
    child.stderr.take().unwrap().read_to_string(&mut message).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(number), "{command:?}: {message}");
    assert!(!message.contains("error") && !message.contains("panic"), "{message}");
}

#[test]
fn an_interrupt_before_or_in_the_writing_leaves_everything_as_it_was() {
    // A shell starts its background jobs with Ctrl-C ignored, and children inherit that.
    // SAFETY: this installs no handler.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
    let scratch = inputs();
    write_npy(File::create(scratch.path("large.npy")).unwrap(), white_noise(300_000, 10, 0).view()).unwrap();
    scratch.write("out.gz", "earlier");
    // A sample that never arrives holds each command up once its output is open.
    let sheet = fs::read_to_string(scratch.path("sheet.csv")).unwrap();
    scratch.write("waiting.csv", sheet.replace("s7.csv", "/dev/stdin"));
    let before = contents(&scratch.path(""));
    for number in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
        for (command, _) in WRITERS {
            let command = command.replace("sheet.csv", "waiting.csv").replace("new.csv", "waiting.csv");
            let command = command.replace("s0.csv", "/dev/stdin").replace("image.npy", "/dev/stdin");
            interrupt(scratch.command(&format!("{command} out")), number, |child| has_draft(child, 0));
        }
        let export = format!("{EXPORT} folder").replace("sheet.csv", "waiting.csv");
        interrupt(scratch.command(&export), number, |child| has_draft(child, 0));
        assert!(!scratch.path("folder").exists());
        interrupt(scratch.command("convert large.npy -o out.gz"), number, |child| has_draft(child, 1));
        assert!(contents(&scratch.path("")) == before);
    }
}
