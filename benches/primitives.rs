//! Yardsticks for `run.py`. Each prints nanoseconds.
//!
//! `primitives draw KIND NUMBER…` draws from a distribution, and does nothing with the values.
//! `primitives format FILE` spells the numbers in a file anew, and writes its lines nowhere.

use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use flowsim::random::{Arguments, Distribution, Family, Stream, StreamId};

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let nanoseconds = match &words[..] {
        [verb, kind, numbers @ ..] if verb == "draw" => for_each_value(kind, numbers)?,
        [verb, path] if verb == "format" => for_each_line(&std::fs::read_to_string(path)?)?,
        _ => bail!("usage: primitives draw KIND NUMBER… | primitives format FILE"),
    };
    println!("{nanoseconds}");
    Ok(())
}

fn for_each_value(kind: &str, numbers: &[String]) -> Result<f64> {
    const BLOCKS: usize = 10_000;
    let mut arguments = Arguments::default();
    for (number, text) in arguments.numbers.iter_mut().zip(numbers) {
        *number = text.parse()?;
    }
    let distribution = Distribution::new(Family::named(kind).context("no such kind")?, &arguments)?;
    let (mut stream, mut block) = (Stream::new(StreamId::new("1", ""), 1), [0.0; 256]);
    let began = Instant::now();
    (0..BLOCKS).for_each(|_| distribution.fill(&mut stream, black_box(&mut block)));
    Ok(began.elapsed().as_secs_f64() * 1e9 / (BLOCKS * block.len()) as f64)
}

enum Piece<'a> {
    Text(&'a str),
    Integer(u64),
    Float(f64),
}

fn for_each_line(text: &str) -> Result<f64> {
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let runs = text.as_bytes().chunk_by(|a, b| is_numeric(a) == is_numeric(b));
    let mut pieces = Vec::new();
    for run in runs {
        let run = str::from_utf8(run)?;
        let number = run.parse().map(Piece::Integer).or_else(|_| run.parse().map(Piece::Float));
        pieces.push(number.unwrap_or(Piece::Text(run)));
    }
    let mut out = BufWriter::with_capacity(1 << 16, Nowhere);
    let began = Instant::now();
    for piece in pieces {
        match piece {
            Piece::Text(text) => out.write_all(text.as_bytes())?,
            Piece::Integer(n) => out.write_all(itoa::Buffer::new().format(n).as_bytes())?,
            Piece::Float(x) => out.write_all(ryu_js::Buffer::new().format(x).as_bytes())?,
        }
    }
    Ok(began.elapsed().as_secs_f64() * 1e9 / text.lines().count() as f64)
}

/// Unlike `io::Sink`, it keeps the compiler from dropping the work.
struct Nowhere;

impl Write for Nowhere {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        Ok(black_box(bytes).len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
