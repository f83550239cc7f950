//! Where a path leads: through links to a file, or to a descriptor that a process has open.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const MOST_LINKS: usize = 40;

/// The same for all the names of one file, pipe or device.
#[derive(Clone, PartialEq)]
pub enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Name(PathBuf),
}

#[cfg(unix)]
impl Identity {
    /// Of a file that need not exist yet.
    pub fn of(path: &Path) -> Self {
        fs::metadata(path).map_or_else(|_| Self::by_name(path), |file| Self::by_inode(&file))
    }

    pub fn of_stream(stream: impl std::os::fd::AsFd, name: &str) -> Self {
        let file = stream.as_fd().try_clone_to_owned().and_then(|own| File::from(own).metadata());
        file.map_or_else(|_| Self::Name(name.into()), |file| Self::by_inode(&file))
    }

    fn by_inode(file: &fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self::Inode(file.dev(), file.ino())
    }
}

#[cfg(not(unix))]
impl Identity {
    pub fn of(path: &Path) -> Self {
        Self::by_name(path)
    }

    pub fn of_stream<T>(_: T, name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl Identity {
    fn by_name(path: &Path) -> Self {
        Self::Name(resolve(path).unwrap_or_else(|_| path.to_owned()))
    }
}

/// The real place of a file that need not exist yet. A descriptor is not followed to its file.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::NotFound)?;
        let folder = fs::canonicalize(folder)?;
        let place = folder.join(name);
        match fs::read_link(&place) {
            Ok(onward) if !is_descriptor(&place) => path = folder.join(onward),
            _ => return Ok(place),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// Whether a resolved path is such as `/dev/fd/3` or `/proc/12/fd/3`.
pub fn is_descriptor(place: &Path) -> bool {
    place.parent().is_some_and(|folder| {
        folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")
    })
}

/// Such as a terminal or `/dev/null`, where several outputs do each other no harm.
pub fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| {
        cfg_select! {
            unix => std::os::unix::fs::FileTypeExt::is_char_device(&file.file_type()),
            _ => !file.is_file(),
        }
    })
}

/// Opens a descriptor, a pipe or a device, leaving what is there already.
pub fn open_stream(place: &Path) -> io::Result<File> {
    #[cfg(unix)]
    if let Some(number) = own_descriptor(place) {
        return duplicate(number);
    }
    File::options().append(true).open(place)
}

#[cfg(unix)]
fn own_descriptor(place: &Path) -> Option<libc::c_int> {
    let is_ours = place.starts_with("/dev/fd")
        || fs::canonicalize("/proc/self").is_ok_and(|process| place.starts_with(process));
    place.file_name()?.to_str()?.parse().ok().filter(|_| is_ours && is_descriptor(place))
}

/// A copy shares its position with the shell's, so that neither writes over the other.
#[cfg(unix)]
fn duplicate(number: libc::c_int) -> io::Result<File> {
    // SAFETY: these only read flags, and fail if there is no such descriptor.
    let [flags, status] =
        [libc::F_GETFD, libc::F_GETFL].map(|ask| unsafe { libc::fcntl(number, ask) });
    // What closes on `exec` was not inherited: it is a file that this program opened.
    if flags < 0 || flags & libc::FD_CLOEXEC != 0 || status & libc::O_ACCMODE == libc::O_RDONLY {
        return Err(io::Error::other(format!(
            "descriptor {number} is not open for writing; open it in the shell, as in `{number}>FILE`"
        )));
    }
    // SAFETY: it is open, and nothing here closes an inherited descriptor.
    unsafe { std::os::fd::BorrowedFd::borrow_raw(number) }.try_clone_to_owned().map(File::from)
}
