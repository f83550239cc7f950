//! Work on many threads whose results are taken strictly in order, in bounded memory.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// Quick items are claimed several at a time, to about this much work.
const CHUNK: Duration = Duration::from_millis(2);
/// The results of more at once would keep taking fresh memory from the system.
const LARGEST_CHUNK: u64 = 16;
/// How many finished chunks for each thread may wait for an earlier one.
const BACKLOG: usize = 16;

struct Shared<R, C, B> {
    claimed: u64,
    taken: u64,
    finished: BTreeMap<u64, Vec<R>>,
    take: C,
    outcome: Option<B>,
}

/// Calls `take` on the results of `work` for runs of consecutive items, until it breaks.
///
/// Each thread has a `state` of its own. `work` may give up once its flag is set: that result is never taken.
pub fn run<S: Default, R: Send, B: Send>(
    items: Range<u64>,
    threads: usize,
    work: impl Fn(&mut S, u64, &AtomicBool) -> R + Sync,
    take: impl FnMut(Vec<R>) -> ControlFlow<B> + Send,
) -> Option<B> {
    let threads =
        threads.min(usize::try_from(items.end.saturating_sub(items.start)).unwrap_or(usize::MAX));
    let shared = Mutex::new(Shared {
        claimed: items.start,
        taken: items.start,
        finished: BTreeMap::new(),
        take,
        outcome: None,
    });
    let (progressed, is_over) = (Condvar::new(), AtomicBool::new(false));
    let worker = || {
        let (mut state, mut size) = (S::default(), 1);
        let mut guard = lock(&shared);
        loop {
            let is_far_ahead = |shared: &mut Shared<_, _, _>| {
                shared.outcome.is_none() && shared.finished.len() > BACKLOG * threads
            };
            guard = progressed.wait_while(guard, is_far_ahead).expect("no worker panics");
            let chunk = guard.claimed..items.end.min(guard.claimed + size);
            if chunk.is_empty() || guard.outcome.is_some() {
                return;
            }
            guard.claimed = chunk.end;
            drop(guard);

            let began = Instant::now();
            let results = chunk.clone().map(|item| work(&mut state, item, &is_over)).collect();
            size = if began.elapsed() < CHUNK {
                (2 * size).min(LARGEST_CHUNK)
            } else {
                size.div_ceil(2)
            };

            guard = lock(&shared);
            guard.finished.insert(chunk.start, results);
            guard.take_all_in_order();
            is_over.store(guard.outcome.is_some(), Ordering::Relaxed);
            progressed.notify_all();
        }
    };
    std::thread::scope(|scope| {
        // If the system allows fewer threads, the rest do the work.
        (1..threads)
            .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, worker).ok())
            .for_each(drop);
        worker();
    });
    lock(&shared).outcome.take()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no worker panics")
}

impl<R, B, C: FnMut(Vec<R>) -> ControlFlow<B>> Shared<R, C, B> {
    fn take_all_in_order(&mut self) {
        while self.outcome.is_none()
            && let Some(results) = self.finished.remove(&self.taken)
        {
            self.taken += results.len() as u64;
            self.outcome = (self.take)(results).break_value();
        }
    }
}
