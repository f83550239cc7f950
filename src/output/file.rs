//! Output files, which appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow, ensure};
use tempfile::TempPath;

use super::place::{self, Identity};
use super::rows::{Dialect, Rows};
use super::workbook;

const STDOUT: &str = "standard output";
const DRAFT_PREFIX: &str = ".flowsim-";
const DRAFT_SUFFIX: &str = ".partial";

/// Every draft that was begun, for [`discard_drafts`].
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes unfinished files before the process exits. No more begin while the guard lives.
pub fn discard_drafts() -> impl Sized {
    let drafts = lock(&DRAFTS);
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
        if is_draft
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            // One that cannot be removed does no harm.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Opens a command's outputs, none of which may be an input or another output.
pub struct Outputs {
    inputs: Vec<Identity>,
    /// Standard output, and standard error.
    standard: [Identity; 2],
    opened: Vec<Identity>,
    /// Those of them, and of standard output, whose readers have not gone.
    wanted: Arc<Mutex<Vec<Identity>>>,
    replaced: Vec<PathBuf>,
    stdout_is_taken: bool,
}

impl Outputs {
    /// `-` is standard input.
    pub fn protecting<P: AsRef<Path>>(inputs: impl IntoIterator<Item = P>) -> Self {
        let identify = |path: P| {
            let path = Some(path.as_ref()).filter(|&path| path != "-");
            let path = path.unwrap_or(Path::new("/dev/stdin"));
            path.is_file().then(|| Identity::of(path))
        };
        let standard = [
            Identity::of_stream(io::stdout(), "stdout"),
            Identity::of_stream(io::stderr(), "stderr"),
        ];
        Self {
            inputs: inputs.into_iter().filter_map(identify).collect(),
            wanted: Arc::new(Mutex::new(vec![standard[0].clone()])),
            standard,
            opened: Vec::new(),
            replaced: Vec::new(),
            stdout_is_taken: false,
        }
    }

    /// `-` is standard output. Only a file that the shell has not opened for this command is replaced.
    pub fn open(&mut self, path: &Path) -> Result<Output> {
        ensure!(
            !workbook::is_other_kind(path),
            "`{}` would not be what its name says; end it in `.xlsx` or `.csv`",
            path.display()
        );
        let out = self.open_as_it_is(path)?;
        if !workbook::is_named_so(path) {
            return Ok(out);
        }
        let rows = tempfile::tempfile().map_err(|error| failed(&std::env::temp_dir(), error))?;
        Ok(Output::new(path, Sink::Workbook { rows, target: Box::new(out) }))
    }

    fn open_as_it_is(&mut self, path: &Path) -> Result<Output> {
        let name = path.display();
        let refused = |error: io::Error| anyhow!("cannot write `{name}`: {error}");
        let is_dash = path == "-";
        let existing = fs::metadata(path).ok().filter(|_| !is_dash);
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(
            !names_folder && !existing.as_ref().is_some_and(fs::Metadata::is_dir),
            "`{name}` is a folder; name a file in it"
        );
        let identity = if is_dash { self.standard[0].clone() } else { Identity::of(path) };
        ensure!(!self.inputs.contains(&identity), "`{name}` is an input; write to another file");
        let may_be_shared = if is_dash {
            !self.stdout_is_taken && place::is_device(Path::new("/dev/stdout"))
        } else {
            place::is_device(path)
        };
        ensure!(
            may_be_shared || !self.opened.contains(&identity),
            "two outputs go to `{name}`; give each its own file"
        );
        self.opened.push(identity.clone());
        lock(&self.wanted).push(identity.clone());
        self.stdout_is_taken |= is_dash;
        if is_dash {
            return Ok(self.stream(Path::new(STDOUT), identity, io::stdout()));
        }

        let place = place::resolve(path).map_err(refused)?;
        if place::is_descriptor(&place) || existing.is_some_and(|existing| !existing.is_file()) {
            Ok(self.stream(path, identity, place::open_stream(&place).map_err(refused)?))
        } else if identity == self.standard[0] {
            Ok(self.stream(path, identity, io::stdout()))
        } else if identity == self.standard[1] {
            Ok(self.stream(path, identity, io::stderr()))
        } else {
            self.replaced.push(place.clone());
            Ok(Output::new(path, draft(place).map_err(refused)?))
        }
    }

    /// A file of a study's folder, which must hold nothing else.
    pub fn open_alone(&mut self, path: &Path) -> Result<Output> {
        ensure!(
            !path.is_file() || !self.standard.contains(&Identity::of(path)),
            "`--out` writes `{}` itself; redirect to another file",
            path.display()
        );
        self.open(path)
    }

    fn stream(&self, name: &Path, identity: Identity, out: impl Write + Send + 'static) -> Output {
        let wanted = Arc::clone(&self.wanted);
        Output::stream(name, out, move || {
            let mut wanted = lock(&wanted);
            wanted.retain(|other| *other != identity);
            !wanted.is_empty()
        })
    }

    pub fn has_opened(&self, path: &Path) -> bool {
        place::resolve(path).is_ok_and(|path| self.replaced.contains(&path))
    }

    /// Where results are printed, unless a flag has taken it. It comes last, and a closed pipe must
    /// not hide the cautions and the exit code that follow.
    pub fn stdout(&self) -> Option<Output> {
        (!self.stdout_is_taken).then(|| Output::stream(Path::new(STDOUT), io::stdout(), || true))
    }
}

fn draft(target: PathBuf) -> io::Result<Sink> {
    let permissions = fs::metadata(&target).ok().map(|existing| existing.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    remove_abandoned_drafts(target.parent().unwrap_or(&target));
    let mut drafts = lock(&DRAFTS);
    let (file, draft) = loop {
        let (file, draft) = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .suffix(DRAFT_SUFFIX)
            .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?
            .into_parts();
        // A file system without locks loses only the tidying of abandoned drafts.
        let _ = file.lock();
        // Until it was locked, another command could take it for abandoned.
        if draft.try_exists()? {
            break (file, draft);
        }
    };
    drafts.push(draft.to_path_buf());
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    Ok(Sink::Draft { file, draft, target })
}

enum Sink {
    /// `goes_on` is asked when the reader has gone, and says whether the command has more to do.
    Stream {
        out: Box<dyn Write + Send>,
        goes_on: Box<dyn Fn() -> bool + Send>,
    },
    Draft {
        file: File,
        draft: TempPath,
        target: PathBuf,
    },
    /// The rows are gathered, and become a workbook when they are all there.
    Workbook {
        rows: File,
        target: Box<Output>,
    },
}

/// A sink whose errors say what was being written.
struct Named(PathBuf, Sink);

fn failed(name: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write `{}`: {error}", name.display()))
}

impl Named {
    fn with<T>(&mut self, action: impl Fn(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        match &mut self.1 {
            Sink::Stream { out, goes_on } => match action(out) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe && goes_on() => {
                    *out = Box::new(io::sink());
                    action(out)
                }
                written => written,
            },
            Sink::Draft { file, .. } | Sink::Workbook { rows: file, .. } => action(file),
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

    fn stream(
        name: &Path,
        out: impl Write + Send + 'static,
        goes_on: impl Fn() -> bool + Send + 'static,
    ) -> Self {
        Self::new(name, Sink::Stream { out: Box::new(out), goes_on: Box::new(goes_on) })
    }

    /// For a command with no other output, which a closed pipe therefore ends.
    pub fn stdout() -> Self {
        Self::stream(Path::new(STDOUT), io::stdout(), || false)
    }

    /// With nobody reading it, the results are still wanted.
    pub fn stderr() -> Self {
        Self::stream(Path::new("standard error"), io::stderr(), || true)
    }

    pub fn dialect(&self) -> Dialect {
        match self.0.get_ref().1 {
            Sink::Workbook { .. } => Dialect::Workbook,
            _ => Dialect::Csv,
        }
    }

    pub fn with_header(self, columns: Vec<String>) -> io::Result<Self> {
        let dialect = self.dialect();
        Rows::new(self, dialect, columns)?.finish()
    }

    /// What it has become, once nothing is left to write.
    fn close(mut self) -> io::Result<Named> {
        self.flush()?;
        match self.0.into_parts().0 {
            Named(name, Sink::Workbook { mut rows, mut target }) => {
                rows.rewind()
                    .and_then(|()| workbook::write(rows, &mut target))
                    .map_err(|it| failed(&name, it))?;
                target.close()
            }
            other => Ok(other),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        Self::finish_all([self])
    }

    /// Names no file until all are safely written, so a full disk leaves earlier results as a set.
    pub fn finish_all(outputs: impl IntoIterator<Item = Self>) -> io::Result<()> {
        let mut written = Vec::new();
        for output in outputs {
            if let Named(name, Sink::Draft { file, draft, target }) = output.close()? {
                file.sync_all().map_err(|error| failed(&name, error))?;
                written.push((name, draft, target));
            }
        }
        let _uninterrupted = lock(&DRAFTS);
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
