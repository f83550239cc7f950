//! The file in which a study, or a shard of one, keeps its replications as they finish.
//!
//! It is two lines of JSON, a [`Label`] and the [`Plan`], and then a frame for each
//! replication: the length of its body and the body's CRC-32, then the body. A body is the scenario,
//! the replication's index, and four lengths followed by that many floats (figures, signs, series,
//! times); a first length of 2³² − 1 marks a failure, whose message follows. Numbers are little-endian.
//! Frames are only appended, and one that was cut short by a crash is dropped and run again.
//!
//! | format | what it adds |
//! |---|---|
//! | 1 | |
//! | 2 | The label has the CRC-32 of the plan's line, without its line end. A body ends with the record's durations, as [`Durations::write`](crate::stats::Durations::write) gives them |
//!
//! Every format stays readable, and a journal that is added to keeps the format that it began in.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::bridge::Bridge;
use super::collect::{Outcome, Replica};
use super::plan::Plan;
use super::replication::Record;
use super::shard::Shard;
use super::unsealed;
use crate::stats::{put_floats, take_floats};

const FORMAT: u32 = 2;
const FAILED: u32 = u32::MAX;
const STRAY: &str = "its replications are not those of its plan";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Label {
    pub format: u32,
    pub version: String,
    /// The plan's identity.
    pub study: String,
    pub shard: Shard,
    /// From format 2.
    pub plan_checksum: Option<u32>,
    /// It was begun beside parts of format 1, whose replications this release was seen to repeat.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub agrees_with_format_1: bool,
}

pub struct Journal {
    pub path: PathBuf,
    file: BufReader<File>,
    /// That of its label, once it is read or written.
    format: u32,
    bridge: Option<Bridge>,
    /// Where the last whole frame ends.
    end: u64,
    is_writing: bool,
    unwritten: Vec<u8>,
}

impl Journal {
    pub fn new(path: &Path, file: File) -> Self {
        Self {
            path: path.to_owned(),
            file: BufReader::new(file),
            format: FORMAT,
            bridge: None,
            end: 0,
            is_writing: false,
            unwritten: Vec::new(),
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(path, File::open(path).map_err(|error| unreadable(path, error))?))
    }

    /// Without its line end. `None` if it was never finished.
    fn read_line(&mut self) -> Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        self.end +=
            self.file.read_until(b'\n', &mut line).map_err(|error| unreadable(&self.path, error))?
                as u64;
        Ok(line.pop_if(|last| *last == b'\n').map(|_| line))
    }

    pub fn damaged(&self, sign: impl Display) -> anyhow::Error {
        anyhow!(
            "`{}` is damaged or was edited ({sign}); put back a copy, or remove it and run its part again",
            self.path.display()
        )
    }

    pub fn read_label(&mut self) -> Result<Option<Label>> {
        let Some(line) = self.read_line()? else { return Ok(None) };
        let label: Value = serde_json::from_slice(&line).map_err(|error| self.damaged(error))?;
        ensure!(
            label["format"].as_u64().is_none_or(|format| format <= FORMAT.into()),
            "`{}` was written by a later flowsim ({}); upgrade to read it",
            self.path.display(),
            label["version"]
        );
        let label: Label = serde_json::from_value(label).map_err(|error| self.damaged(error))?;
        ensure!(
            label.format > 0 && (label.format == 1) == label.plan_checksum.is_none(),
            self.damaged("its label is not of its format")
        );
        self.format = label.format;
        Ok(Some(label))
    }

    /// Comes after the label.
    pub fn read_plan_line(&mut self, label: &Label) -> Result<Option<Vec<u8>>> {
        let Some(line) = self.read_line()? else { return Ok(None) };
        ensure!(
            label.plan_checksum.is_none_or(|checksum| checksum == crc32fast::hash(&line)),
            self.damaged("its plan does not match its checksum")
        );
        Ok(Some(line))
    }

    pub fn parse_plan(&self, label: &Label, line: &[u8]) -> Result<Plan> {
        let plan: Plan = serde_json::from_slice(line).map_err(|error| self.damaged(error))?;
        ensure!(plan.identity() == label.study, self.damaged("its plan does not match its label"));
        ensure!(
            self.format > 1 || unsealed::is_consistent(&plan),
            self.damaged("its plan contradicts itself")
        );
        Ok(plan)
    }

    /// Makes its records those of `wanted`, which is the study that it has `stored`. False if it cannot.
    pub fn adapt(&mut self, stored: &Plan, wanted: &Plan) -> bool {
        let differs = stored.layouts != wanted.layouts;
        self.bridge = differs.then(|| Bridge::between(stored, wanted)).flatten();
        differs == self.bridge.is_some()
    }

    /// Empties the journal, and begins it for a plan.
    pub fn begin(
        &mut self,
        plan: &Plan,
        shard: Shard,
        agrees_with_format_1: bool,
    ) -> io::Result<()> {
        let line = serde_json::to_string(plan)?;
        let label = Label {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            study: plan.identity(),
            shard,
            plan_checksum: Some(crc32fast::hash(line.as_bytes())),
            agrees_with_format_1,
        };
        (self.format, self.end, self.is_writing) = (FORMAT, 0, false);
        writeln!(self.unwritten, "{}\n{line}", serde_json::to_string(&label)?)?;
        self.flush()
    }

    /// A replica's outcome, if the journal goes that far. Earlier replicas are passed over.
    pub fn read(&mut self, wanted: Replica) -> Result<Option<Outcome>> {
        while let Some((replica, outcome)) = self.read_next()? {
            ensure!(replica <= wanted, self.damaged(STRAY));
            if replica == wanted {
                return Ok(Some(outcome));
            }
        }
        Ok(None)
    }

    pub fn read_next(&mut self) -> Result<Option<(Replica, Outcome)>> {
        if self.is_writing {
            return Ok(None);
        }
        let Some(body) = self.read_frame().map_err(|error| unreadable(&self.path, error))? else {
            return Ok(None);
        };
        let (replica, outcome) = decode(&body).ok_or_else(|| self.damaged(STRAY))?;
        let outcome = match (&self.bridge, outcome) {
            (Some(bridge), Ok(record)) => Ok(bridge
                .read(replica.scenario as usize, &record)
                .ok_or_else(|| self.damaged(STRAY))?),
            (_, outcome) => outcome,
        };
        Ok(Some((replica, outcome)))
    }

    fn read_frame(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut take = |length: u32| {
            let mut bytes = Vec::with_capacity(length.min(1 << 16) as usize);
            self.file.by_ref().take(length.into()).read_to_end(&mut bytes).map(|_| bytes)
        };
        let head = take(8)?;
        let Some([length, checksum]) = numbers(&mut &head[..]) else { return Ok(None) };
        let body = take(length)?;
        if length == 0 || body.len() != length as usize || crc32fast::hash(&body) != checksum {
            self.file.seek(SeekFrom::End(0))?;
            return Ok(None);
        }
        self.end += 8 + u64::from(length);
        Ok(Some(body))
    }

    /// Kept in memory until [`flush`](Self::flush).
    pub fn write(&mut self, replica: Replica, outcome: &Outcome) {
        let start = self.unwritten.len();
        let mut put = |numbers: [u32; 6]| {
            self.unwritten
                .extend([0, 0].iter().chain(&numbers).flat_map(|number| number.to_le_bytes()))
        };
        let bridged = self.bridge.as_ref().zip(outcome.as_ref().ok());
        let bridged =
            bridged.map(|(bridge, record)| bridge.to_write(replica.scenario as usize, record));
        match bridged.as_ref().map_or(outcome.as_ref(), Ok) {
            Ok(Record { figures, signs, series, times, durations }) => {
                put([
                    replica.scenario,
                    replica.index,
                    figures.len() as u32,
                    signs.len() as u32,
                    series.len() as u32,
                    times.len() as u32,
                ]);
                [figures, signs, series, times]
                    .iter()
                    .for_each(|values| put_floats(values, &mut self.unwritten));
                if self.format > 1 {
                    self.unwritten.extend(durations);
                }
            }
            Err(message) => {
                put([replica.scenario, replica.index, FAILED, 0, 0, 0]);
                self.unwritten.extend(message.as_bytes());
            }
        }
        let (head, body) = self.unwritten[start..].split_at_mut(8);
        head.copy_from_slice(
            [body.len() as u32, crc32fast::hash(body)].map(u32::to_le_bytes).as_flattened(),
        );
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let is_first = !std::mem::replace(&mut self.is_writing, true);
        let file = self.file.get_mut();
        let cut = if is_first {
            file.set_len(self.end).and_then(|()| file.seek(SeekFrom::End(0))).map(drop)
        } else {
            Ok(())
        };
        let written = cut.and_then(|()| file.write_all(&self.unwritten));
        self.unwritten.clear();
        written.map_err(|error| self.unwritable(&error))
    }

    pub fn sync(&mut self) -> io::Result<()> {
        self.file.get_ref().sync_all().map_err(|error| self.unwritable(&error))
    }

    fn unwritable(&self, error: &io::Error) -> io::Error {
        io::Error::new(
            error.kind(),
            format!(
                "cannot write `{}`: {error}; the same command will go on from what was kept",
                self.path.display()
            ),
        )
    }
}

fn unreadable(path: &Path, error: io::Error) -> anyhow::Error {
    anyhow!("cannot read `{}`: {error}", path.display())
}

fn numbers<const N: usize>(bytes: &mut &[u8]) -> Option<[u32; N]> {
    let (words, _) = bytes.split_off(..4 * N)?.as_chunks();
    Some(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
}

fn decode(mut body: &[u8]) -> Option<(Replica, Outcome)> {
    let [scenario, index, figures, signs, series, times] = numbers(&mut body)?;
    let replica = Replica { scenario, index };
    if figures == FAILED {
        return Some((replica, Err(String::from_utf8_lossy(body).into_owned())));
    }
    let mut floats = |count: u32| Some(take_floats(count.into(), &mut body)?.collect());
    Some((
        replica,
        Ok(Record {
            figures: floats(figures)?,
            signs: floats(signs)?,
            series: floats(series)?,
            times: floats(times)?,
            durations: body.to_vec(),
        }),
    ))
}
