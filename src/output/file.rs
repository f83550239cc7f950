//! Output files, which appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow, ensure};
use tempfile::TempPath;

const DRAFT_PREFIX: &str = ".flowsim-";
const DRAFT_SUFFIX: &str = ".partial";

/// Every draft that was begun, for [`discard_drafts`].
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes unfinished files before the process exits. No more begin while the guard lives.
pub fn discard_drafts() -> impl Sized {
    let drafts = drafts();
    for draft in drafts.iter() {
        // A finished draft is gone already.
        let _ = fs::remove_file(draft);
    }
    drafts
}

/// Removes the drafts that a killed process left in a folder. A living one keeps its own locked.
fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_draft = entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX));
        if is_draft && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            // One that cannot be removed does no harm.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Opens a command's outputs, none of which may be an input or another output.
#[derive(Default)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
    opened: Vec<PathBuf>,
}

impl Outputs {
    pub fn protecting<P: AsRef<Path>>(inputs: impl IntoIterator<Item = P>) -> Self {
        let inputs = inputs.into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect();
        Self { inputs, opened: Vec::new() }
    }

    /// `-` is standard output.
    pub fn open(&mut self, path: &Path) -> Result<Output> {
        let name = path.display();
        let refused = |error: io::Error| anyhow!("cannot write `{name}`: {error}");
        let is_stdout = path == Path::new("-");
        let existing = fs::metadata(path).ok().filter(|_| !is_stdout);
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(
            !names_folder && !existing.as_ref().is_some_and(fs::Metadata::is_dir),
            "`{name}` is a folder; name a file in it"
        );
        if existing.is_some_and(|existing| !existing.is_file()) {
            // A pipe or a device cannot be replaced, only written to.
            return Ok(Output::new(
                path,
                Sink::Stream(Box::new(File::create(path).map_err(refused)?)),
            ));
        }
        let target = if is_stdout { path.to_owned() } else { resolve(path).map_err(refused)? };
        ensure!(!self.inputs.contains(&target), "`{name}` is an input; write to another file");
        ensure!(
            !self.opened.contains(&target),
            "two outputs go to `{name}`; give each its own file"
        );
        self.opened.push(target.clone());
        if is_stdout {
            Ok(Output::stdout())
        } else {
            Ok(Output::new(path, draft(target).map_err(refused)?))
        }
    }

    pub fn has_opened(&self, path: &Path) -> bool {
        resolve(path).is_ok_and(|path| self.opened.contains(&path))
    }

    pub fn stdout_is_taken(&self) -> bool {
        self.opened.iter().any(|path| path == Path::new("-"))
    }
}

/// The real place of a file that need not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|error| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(fs::canonicalize(folder)?.join(name))
    })
}

fn draft(target: PathBuf) -> io::Result<Sink> {
    let permissions = fs::metadata(&target).ok().map(|existing| existing.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    remove_abandoned_drafts(target.parent().unwrap_or(&target));
    let mut drafts = drafts();
    let (file, draft) = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .suffix(DRAFT_SUFFIX)
        .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?
        .into_parts();
    drafts.push(draft.to_path_buf());
    // A file system without locks loses only the tidying of abandoned drafts.
    let _ = file.try_lock();
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    Ok(Sink::Draft { file, draft, target })
}

enum Sink {
    Stream(Box<dyn Write + Send>),
    Draft { file: File, draft: TempPath, target: PathBuf },
}

/// A sink whose errors say what was being written.
struct Named(PathBuf, Sink);

fn failed(name: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write `{}`: {error}", name.display()))
}

impl Named {
    fn with<T>(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        match &mut self.1 {
            Sink::Stream(stream) => action(stream),
            Sink::Draft { file, .. } => action(file),
        }
        .map_err(|error| failed(&self.0, error))
    }
}

impl Write for Named {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(|out| out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with(|out| out.flush())
    }
}

/// A buffered output. A file takes its name only at [`Output::finish`].
pub struct Output(BufWriter<Named>);

impl Output {
    fn new(name: &Path, sink: Sink) -> Self {
        Self(BufWriter::with_capacity(1 << 16, Named(name.to_owned(), sink)))
    }

    pub fn stdout() -> Self {
        Self::new(Path::new("standard output"), Sink::Stream(Box::new(io::stdout())))
    }

    pub fn stderr() -> Self {
        Self::new(Path::new("standard error"), Sink::Stream(Box::new(io::stderr())))
    }

    pub fn finish(self) -> io::Result<()> {
        Self::finish_all([self])
    }

    /// Names no file until all are safely written, so a full disk leaves earlier results as a set.
    pub fn finish_all(outputs: impl IntoIterator<Item = Self>) -> io::Result<()> {
        let mut written = Vec::new();
        for Self(mut buffer) in outputs {
            buffer.flush()?;
            if let (Named(name, Sink::Draft { file, draft, target }), _) = buffer.into_parts() {
                file.sync_all().map_err(|error| failed(&name, error))?;
                written.push((name, draft, target));
            }
        }
        let _uninterrupted = drafts();
        written.into_iter().try_for_each(|(name, draft, target)| {
            draft.persist(target).map_err(|error| failed(&name, error.error))
        })
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
