//! Lines of output that are built from ready-made pieces, for the files that have one for each event.

use std::io::{self, Write};

/// Keeps the first error, so that an observer need not handle any.
pub struct Lines<W> {
    out: W,
    pending: Vec<u8>,
    error: Option<io::Error>,
    /// Most instants have several lines, so their time is spelt once.
    time: (f64, Vec<u8>),
}

impl<W: Write> Lines<W> {
    const CHUNK: usize = 1 << 16;

    pub fn new(out: W) -> Self {
        Self { out, pending: Vec::new(), error: None, time: (f64::NAN, Vec::new()) }
    }

    #[inline(always)]
    pub fn text(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.pending.extend_from_slice(text.as_ref());
        self
    }

    #[inline(always)]
    pub fn integer(&mut self, number: u64) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// NaN is left empty.
    #[inline(always)]
    pub fn number(&mut self, number: f64) -> &mut Self {
        if number.is_nan() { self } else { self.text(ryu_js::Buffer::new().format(number)) }
    }

    #[inline(always)]
    pub fn time(&mut self, now: f64) -> &mut Self {
        let (time, spelling) = &mut self.time;
        if std::mem::replace(time, now) != now {
            spelling.clear();
            spelling.extend_from_slice(ryu_js::Buffer::new().format(now).as_bytes());
        }
        self.pending.extend_from_slice(spelling);
        self
    }

    #[inline(always)]
    pub fn end(&mut self) {
        self.pending.push(b'\n');
        if self.pending.len() >= Self::CHUNK {
            self.send();
        }
    }

    fn send(&mut self) {
        self.error = self.error.take().or_else(|| self.out.write_all(&self.pending).err());
        self.pending.clear();
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.send();
        self.error.map_or(Ok(()), Err)
    }
}
