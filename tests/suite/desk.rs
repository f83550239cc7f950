//! A folder of a test's own, in which commands run.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use tempfile::TempDir;

use crate::support::{Finished, command, confined, finish};

pub const MODEL: &str = "
    run.until = 100
    source.s = { every = { kind = 'exp', mean = 1 }, to = 'a' }
    station.a = { time = { kind = 'exp', mean = 0.5 }, to = 'exit' }";

/// The tests themselves may run in the background, or under `nohup`.
fn heeding_signals(command: &mut Command) -> &mut Command {
    let heed = || {
        for signal in [libc::SIGINT, libc::SIGHUP] {
            // SAFETY: the default action runs none of our code.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe { command.pre_exec(heed) }
}

/// A folder that holds `model.toml`, in which commands run.
pub struct Desk(TempDir);

/// A process that ends with the test, even if that fails.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Running {
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Gives the signal that it died of.
    pub fn end_by(mut self, signal: &str) -> Option<i32> {
        self.signal(signal);
        self.0.wait().unwrap().signal()
    }
}

impl Desk {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("model.toml"), MODEL).unwrap();
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn finish(&self, mut command: Command) -> Finished {
        finish(command.current_dir(self.path()), b"")
    }

    pub fn run(&self, arguments: &str) -> Finished {
        self.finish(command(arguments))
    }

    /// Writes past `blocks` of 512 bytes fail, as on a full disk.
    pub fn run_on_full_disk(&self, blocks: u32, arguments: &str) -> Finished {
        self.finish(confined(&format!("trap '' XFSZ; ulimit -f {blocks}"), arguments))
    }

    /// Starts a command, and returns once it has added 100 kB to the folder.
    pub fn start_writing(&self, arguments: &str, folder: &str) -> Running {
        self.start(command(arguments), folder)
    }

    pub fn start(&self, mut command: Command, folder: &str) -> Running {
        let size = || -> u64 {
            let entries = fs::read_dir(self.path().join(folder)).into_iter().flatten().flatten();
            entries.flat_map(|entry| entry.metadata()).map(|file| file.len()).sum()
        };
        let goal = size() + 100_000;
        command.current_dir(self.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut running = Running(heeding_signals(&mut command).spawn().unwrap());
        while size() < goal {
            assert_eq!(running.0.try_wait().unwrap(), None, "it ended too soon");
            sleep(Duration::from_millis(1));
        }
        running
    }

    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.path().join(folder)).unwrap().map(Result::unwrap);
        let read = |entry: fs::DirEntry| {
            Some((entry.file_name().into_string().unwrap(), fs::read(entry.path()).ok()?))
        };
        entries.filter_map(read).collect()
    }

    /// The files that a user would take for results.
    pub fn results(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = self.files(folder);
        files.retain(|name, _| !name.starts_with('.') && !name.contains("part-"));
        files
    }

    /// A shell script, in which `flowsim` is the binary.
    pub fn script(&self, script: &str) -> Command {
        let folder = Path::new(env!("CARGO_BIN_EXE_flowsim")).parent().unwrap();
        let mut shell = Command::new("bash");
        shell.args(["-o", "pipefail", "-c", &format!("PATH=$0:$PATH; {script}")]).arg(folder);
        shell
    }

    pub fn shell(&self, script: &str) -> Finished {
        self.finish(self.script(script))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path().join(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }
}
