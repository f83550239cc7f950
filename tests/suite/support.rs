//! Running the binary as a user does.

use std::collections::HashMap;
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

/// The rows of CSV text, each by its column names.
pub fn rows(text: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// The statistics of `run` or `sweep`.
pub struct Statistics {
    rows: Vec<HashMap<String, String>>,
    pub stderr: String,
}

impl From<Finished> for Statistics {
    #[track_caller]
    fn from(finished: Finished) -> Self {
        Self { rows: rows(finished.output()), stderr: finished.stderr }
    }
}

/// Runs a model that is given as text.
pub fn run_text(model: &str, flags: &str) -> Finished {
    flowsim_reading(&format!("run - --quiet {flags}"), model)
}

#[track_caller]
pub fn statistics(model: &str, flags: &str) -> Statistics {
    run_text(model, flags).into()
}

impl Statistics {
    /// `path` is `ELEMENT.METRIC` or `ELEMENT.TYPE.METRIC`, with `SCENARIO:` before it in a sweep.
    fn row(&self, path: &str) -> Option<&HashMap<String, String>> {
        let (scenario, path) =
            path.split_once(':').map_or((None, path), |(scenario, path)| (Some(scenario), path));
        self.rows.iter().find(|row| {
            let names = ["element", "type", "metric"].map(|column| row[column].as_str());
            row.get("scenario").map(String::as_str) == scenario
                && flowsim::model::is_path_of(path, names)
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.row(path).is_some()
    }

    /// `None` if the cell is empty.
    #[track_caller]
    pub fn cell(&self, path: &str, column: &str) -> Option<f64> {
        let Some(row) = self.row(path) else { panic!("no row for {path}") };
        (!row[column].is_empty()).then(|| row[column].parse().unwrap())
    }

    #[track_caller]
    pub fn mean(&self, path: &str) -> f64 {
        self.cell(path, "mean").unwrap()
    }

    #[track_caller]
    pub fn half_width(&self, path: &str) -> f64 {
        // Equal results have no interval, and must then be exactly right.
        let ends = self.cell(path, "ci_low").zip(self.cell(path, "ci_high"));
        ends.map_or(0.0, |(low, high)| (high - low) / 2.0)
    }

    /// For figures that were worked out by hand.
    #[track_caller]
    pub fn assert_exactly(&self, expected: &[(&str, f64)]) {
        for &(path, value) in expected {
            let ours = self.mean(path);
            assert!(
                (ours - value).abs() <= 1e-9 * value.abs().max(1.0),
                "{path} is {ours}, not {value}"
            );
        }
    }

    /// Within twice the combined 95 % half-widths: a false alarm about once in 10,000 with many replications.
    #[track_caller]
    pub fn assert_agrees(&self, path: &str, reference: f64, their_half_width: f64) {
        let (ours, allowed) =
            (self.mean(path), 2.0 * self.half_width(path).hypot(their_half_width));
        assert!(
            (ours - reference).abs() <= allowed,
            "{path} is {ours}, not {reference} ± {allowed}"
        );
    }
}

/// The binary, after shell commands such as `ulimit` that confine it.
#[cfg(unix)]
pub fn confined(limits: &str, arguments: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{limits}; exec \"$@\""), "sh", env!("CARGO_BIN_EXE_flowsim")]);
    shell.args(shlex::split(arguments).unwrap()).current_dir(env!("CARGO_MANIFEST_DIR"));
    shell
}
