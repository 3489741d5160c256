//! Output that appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Seek, Write};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

/// A destination that changes only on [`commit`](Self::commit).
///
/// Until then the bytes go to a file without a name, so an error, Ctrl-C or a kill leaves nothing behind and
/// an existing file intact. Standard output, pipes and devices are written directly. A name that ends in
/// `.gz` is gzipped. Errors name the path and keep their [`io::ErrorKind`].
#[must_use = "nothing is written until `commit`"]
pub struct Output {
    name: PathBuf,
    writer: BufWriter<Box<dyn Sink>>,
    /// The nameless file, and the path that it will take.
    draft: Option<(File, PathBuf)>,
}

trait Sink: Write + Send {
    fn finish(&mut self) -> io::Result<()> {
        self.flush()
    }
}

impl Sink for File {}
impl Sink for io::Stdout {}
impl Sink for io::Stderr {}
impl Sink for GzEncoder<File> {
    fn finish(&mut self) -> io::Result<()> {
        self.try_finish()
    }
}

impl Output {
    /// Prepares to write `path`, failing now if it cannot be written.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let sink = |file| -> Box<dyn Sink> {
            match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
                true => Box::new(GzEncoder::new(file, Compression::new(3))),
                false => Box::new(file),
            }
        };
        let open = || match path.to_str() {
            // Opened again, a redirected stream would have a position of its own, and writes would overlap.
            Some("/dev/stdout" | "/dev/fd/1") => Ok(Self::stdout()),
            Some("/dev/stderr" | "/dev/fd/2") => Ok(Self::new(path, Box::new(io::stderr()), None)),
            _ if is_stream(path) => {
                Ok(Self::new(path, sink(OpenOptions::new().append(true).open(path)?), None))
            }
            _ => {
                let target = resolve(path)?;
                let draft = tempfile::tempfile_in(folder(&target)).map_err(|error| {
                    let cause = format!("its folder takes no new file: {}", error.kind());
                    io::Error::new(error.kind(), cause)
                })?;
                Ok(Self::new(path, sink(draft.try_clone()?), Some((draft, target))))
            }
        };
        open().map_err(|error| named(path, error))
    }

    /// Standard output.
    pub fn stdout() -> Self {
        Self::new(Path::new("standard output"), Box::new(io::stdout()), None)
    }

    /// The file that it will become, by the one path that has no link or `..` in it; `None` for a stream.
    pub fn target(&self) -> Option<&Path> {
        self.draft.as_ref().map(|(_, target)| target.as_path())
    }

    /// Finishes writing and puts the file in place.
    pub fn commit(mut self) -> io::Result<()> {
        let mut finish = || {
            self.writer.flush()?;
            self.writer.get_mut().finish()?;
            self.draft.as_mut().map_or(Ok(()), |(draft, target)| publish(draft, target))
        };
        finish().map_err(|error| named(&self.name, error))
    }

    fn new(name: &Path, sink: Box<dyn Sink>, draft: Option<(File, PathBuf)>) -> Self {
        Self { name: name.to_owned(), writer: BufWriter::with_capacity(1 << 16, sink), draft }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| named(&self.name, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| named(&self.name, error))
    }
}

/// Whether two paths lead to one existing file, by whatever links.
pub fn same_file(a: impl AsRef<Path>, b: impl AsRef<Path>) -> bool {
    let identity = |path: &Path| {
        let _file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        #[cfg(unix)]
        return Some((_file.dev(), _file.ino()));
        #[cfg(not(unix))]
        return path.canonicalize().ok();
    };
    identity(b.as_ref()).is_some_and(|b| identity(a.as_ref()) == Some(b))
}

pub(crate) fn named(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// The file that an ordinary write would change or make. Renaming would replace a link, not its target.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    // Renaming would also get round a read-only file.
    match OpenOptions::new().write(true).open(path) {
        Ok(_) => path.canonicalize(),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => {
            Err(io::ErrorKind::IsADirectory.into())
        }
        Err(error) => {
            let path = std::path::absolute(path)?;
            match fs::read_link(&path) {
                Ok(target) => resolve(&folder(&path).join(target)),
                Err(_) => Ok(folder(&path).canonicalize()?.join(path.file_name().ok_or(error)?)),
            }
        }
    }
}

/// `/dev/fd/3` is a stream even when the shell has pointed it at a file.
fn is_stream(path: &Path) -> bool {
    ["/dev/fd", "/proc"].iter().any(|prefix| path.starts_with(prefix))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Gives the draft a temporary name, then renames that over the target.
fn publish(draft: &mut File, target: &Path) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".mscat-");
    let named = match builder.make_in(folder(target), |name| link(draft, name)) {
        Ok(linked) => linked.into_temp_path(),
        Err(_) => {
            let mut copy = builder.make_in(folder(target), |name| File::create_new(name))?;
            draft.rewind()?;
            io::copy(draft, copy.as_file_mut())?;
            copy.into_temp_path()
        }
    };
    if let Ok(existing) = fs::metadata(target) {
        // Only the superuser may give a file away, and only a member may give it to a group.
        #[cfg(unix)]
        for (owner, group) in [(None, Some(existing.gid())), (Some(existing.uid()), None)] {
            let _ = std::os::unix::fs::chown(&named, owner, group);
        }
        fs::set_permissions(&named, existing.permissions())?;
    }
    Ok(named.persist(target)?)
}

#[cfg(target_os = "linux")]
fn link(file: &File, name: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    use std::os::fd::AsRawFd;
    Ok(linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
