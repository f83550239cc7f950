//! A count that changes over time, with its time-weighted mean and its maximum.

#[derive(Clone, Copy, Debug, Default)]
pub struct Level {
    /// The maximum less the value, so that a change need only test its sign.
    below_max: i64,
    /// The sum of each change times its time. Rises and falls cancel as they go, so it stays as
    /// accurate as the area would, and a change costs one addition.
    moment: f64,
    max: i64,
    /// Kept only while the value is above the maximum.
    changed_at: f64,
}

impl Level {
    #[inline(always)]
    pub fn add(&mut self, now: f64, change: i64) {
        self.below_max -= change;
        self.moment += change as f64 * now;
        if self.below_max + change.min(0) < 0 {
            std::hint::cold_path();
            let value = self.count();
            // A value that lasted no time is no maximum.
            self.max = if now > self.changed_at { self.max.max(value - change) } else { self.max };
            (self.below_max, self.changed_at) = (self.max - value, now);
        }
    }

    /// A rise and a fall at one instant, which leave nothing but their rounding.
    #[inline(always)]
    pub fn rise_and_fall(&mut self, now: f64) {
        self.moment = (self.moment + now) - now;
    }

    #[inline]
    pub fn set(&mut self, now: f64, value: i64) {
        if value != self.count() {
            self.add(now, value - self.count());
        }
    }

    /// With the past forgotten, and the present value kept.
    pub fn restarted(self, now: f64) -> Self {
        Self { below_max: -self.count(), moment: self.value() * now, max: 0, changed_at: now }
    }

    #[inline(always)]
    fn count(&self) -> i64 {
        self.max - self.below_max
    }

    pub fn value(&self) -> f64 {
        self.count() as f64
    }

    /// The integral of the value up to `now`.
    pub fn area(&self, now: f64) -> f64 {
        if self.max() == 0.0 { 0.0 } else { (self.value() * now - self.moment).max(0.0) }
    }

    pub fn max(&self) -> f64 {
        self.max.max(self.count()) as f64
    }
}
