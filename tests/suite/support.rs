//! Running the binary as a user does.

use std::io::Write;
use std::process::{Command, Stdio};

/// The binary, with arguments split as a shell would, in the project's folder.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flowsim"));
    command.args(shlex::split(arguments).unwrap()).current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn finish(command: &mut Command, input: &[u8]) -> Finished {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    // A command that refuses its flags never reads its input.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished {
        code: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn flowsim(arguments: &str) -> Finished {
    flowsim_reading(arguments, "")
}

pub fn flowsim_reading(arguments: &str, input: &str) -> Finished {
    finish(&mut command(arguments), input.as_bytes())
}

impl Finished {
    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn output(&self) -> &str {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        &self.stdout
    }

    #[track_caller]
    pub fn assert_fails(&self, code: i32, phrases: &[&str]) {
        assert_eq!(self.code, Some(code), "expected {phrases:?}, got\n{}", self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no `{phrase}` in\n{}", self.stderr);
        }
    }
}
