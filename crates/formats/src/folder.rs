//! A folder of results that appears whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};

use crate::output::named;

/// Lists what was written, so that the next run into the folder can remove what it does not write again.
const MANIFEST: &str = ".mscat-files";
/// Leaves room for a number and an extension within the usual limit of 255 bytes.
const LONGEST_STEM: usize = 200;

/// Several files under one folder, none of which changes until [`commit`](Self::commit).
///
/// Until then the bytes go to one file without a name, so an error, Ctrl-C or a kill leaves nothing behind. The
/// folder may hold other files, which are left alone, but what an earlier `OutputFolder` put there is replaced.
#[must_use = "nothing is written until `commit`"]
pub struct OutputFolder {
    path: PathBuf,
    /// The folder itself or, until it exists, its nearest ancestor that does.
    base: PathBuf,
    inputs: HashSet<PathBuf>,
    spool: BufWriter<File>,
    /// Each file's name and length, in the spool's order.
    files: Vec<(String, u64)>,
}

impl OutputFolder {
    /// Prepares to write under `path`, failing now if that cannot be done. No input is ever replaced or removed.
    pub fn create<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> io::Result<Self> {
        let open = || {
            let whole = std::path::absolute(path)?;
            let base = whole.ancestors().find(|folder| folder.exists()).unwrap_or(&whole).to_owned();
            if !base.is_dir() {
                return Err(io::ErrorKind::NotADirectory.into());
            }
            let spool = BufWriter::with_capacity(1 << 16, tempfile::tempfile_in(&base)?);
            let inputs = inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect();
            Ok(Self { path: path.to_owned(), base, inputs, spool, files: Vec::new() })
        };
        open().map_err(|error| named(path, error))
    }

    /// Adds a file, whose name is relative to the folder and has `/` between its parts.
    pub fn add(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let target = self.path.join(name);
        let add = || {
            self.check_is_free(name)?;
            let start = self.spool.stream_position()?;
            write(&mut self.spool)?;
            let length = self.spool.stream_position()? - start;
            self.files.push((name.to_owned(), length));
            Ok(())
        };
        add().map_err(|error| named(&target, error))
    }

    /// Puts every file in place.
    pub fn commit(mut self) -> io::Result<()> {
        let names: Vec<String> = self.files.iter().map(|(name, _)| name.clone()).collect();
        let earlier = fs::read_to_string(self.path.join(MANIFEST)).unwrap_or_default();
        self.add(MANIFEST, |manifest| names.iter().try_for_each(|name| writeln!(manifest, "{name}")))?;
        self.publish().map_err(|error| named(&self.path, error))?;
        let current: HashSet<&str> = names.iter().map(String::as_str).collect();
        for name in earlier.lines().filter(|name| !current.contains(name) && self.check_is_free(name).is_ok())
        {
            // The user may have removed it already.
            let _ = fs::remove_file(self.path.join(name));
        }
        Ok(())
    }

    fn check_is_free(&self, name: &str) -> io::Result<()> {
        let target = self.path.join(name);
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            Err(io::Error::new(io::ErrorKind::InvalidInput, "it lies outside the folder"))
        } else if target.canonicalize().is_ok_and(|file| self.inputs.contains(&file)) {
            Err(io::Error::new(
                io::ErrorKind::AlreadyExists,
                "it is an input, so it cannot also be an output",
            ))
        } else if target.is_dir() {
            Err(io::ErrorKind::IsADirectory.into())
        } else if target.ancestors().skip(1).any(Path::is_file) {
            Err(io::ErrorKind::NotADirectory.into())
        } else {
            Ok(())
        }
    }

    /// All that can fill the disk is done before the first file is replaced.
    fn publish(&mut self) -> io::Result<()> {
        self.spool.rewind()?;
        let drafts = tempfile::Builder::new().prefix(".mscat-").tempdir_in(&self.base)?;
        let draft = |index: usize| drafts.path().join(index.to_string());
        for (index, (_, length)) in self.files.iter().enumerate() {
            io::copy(&mut self.spool.get_ref().take(*length), &mut File::create(draft(index))?)?;
        }
        let targets: Vec<PathBuf> = self.files.iter().map(|(name, _)| self.path.join(name)).collect();
        targets.iter().filter_map(|target| target.parent()).try_for_each(fs::create_dir_all)?;
        targets.iter().enumerate().try_for_each(|(index, target)| fs::rename(draft(index), target))
    }
}

/// A file stem for each name that is safe on any system, and distinct even where letter case is ignored.
///
/// A name that is safe already stays as it is.
pub fn file_names(names: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    let names: Vec<_> = names.into_iter().collect();
    let mut stems: Vec<String> = names.iter().map(|name| safe_stem(name.as_ref())).collect();
    let mut order: Vec<usize> = (0..stems.len()).collect();
    order.sort_by_key(|&index| stems[index] != names[index].as_ref());
    let mut taken = HashSet::new();
    for index in order {
        let stem = stems[index].clone();
        let mut copies = 1;
        while !taken.insert(stems[index].to_lowercase()) {
            copies += 1;
            stems[index] = format!("{stem}-{copies}");
        }
    }
    stems
}

fn safe_stem(name: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    let stem = name[..name.floor_char_boundary(LONGEST_STEM)].replace(is_unsafe, "_");
    // Windows keeps these names for devices, whatever follows a dot.
    let device = stem.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let is_device = matches!(
        device.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    );
    if is_device || stem.is_empty() || stem.starts_with(['.', '-']) { format!("_{stem}") } else { stem }
}
