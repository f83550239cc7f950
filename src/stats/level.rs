//! A count that changes over time, with its time-weighted mean and its maximum.

#[derive(Clone, Copy, Debug, Default)]
pub struct Level {
    value: f64,
    since: f64,
    area: f64,
    max: f64,
}

impl Level {
    #[inline(always)]
    pub fn add(&mut self, now: f64, change: f64) {
        let elapsed = now - self.since;
        self.area += self.value * elapsed;
        // A value that lasted no time is no maximum.
        if self.value > self.max && elapsed > 0.0 {
            self.max = self.value;
        }
        self.since = now;
        self.value += change;
    }

    pub fn set(&mut self, now: f64, value: f64) {
        if value != self.value {
            self.add(now, value - self.value);
        }
    }

    /// Forgets the past and keeps the present value.
    pub fn restarted(self, now: f64) -> Self {
        Self { value: self.value, since: now, area: 0.0, max: 0.0 }
    }

    pub fn value(&self) -> f64 {
        self.value
    }

    /// The integral of the value up to `now`.
    pub fn area(&self, now: f64) -> f64 {
        self.area + self.value * (now - self.since)
    }

    pub fn max(&self) -> f64 {
        self.max.max(self.value)
    }
}
