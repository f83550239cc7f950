//! From a seed and a key to uniform numbers: the xmur3 hash and the sfc32 generator.

use std::collections::HashSet;

/// The hash of a seed and a key, which with a replication number fixes a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamId(u32);

impl StreamId {
    pub fn new(seed: &str, key: &str) -> Self {
        let units = || seed.encode_utf16().chain([0]).chain(key.encode_utf16());
        let start = 1_779_033_703 ^ units().count() as u32;
        Self(units().fold(start, |hash, unit| {
            (hash ^ u32::from(unit)).wrapping_mul(3_432_918_353).rotate_left(13)
        }))
    }
}

/// An id for each key. Where two keys hash alike, the later in byte order gains primes.
pub fn distinct_ids(seed: &str, keys: &[String]) -> Vec<StreamId> {
    let mut ids: Vec<_> = keys.iter().map(|key| StreamId::new(seed, key)).collect();
    let mut in_byte_order: Vec<usize> = (0..keys.len()).collect();
    in_byte_order.sort_unstable_by_key(|&index| &keys[index]);
    let mut taken = HashSet::new();
    in_byte_order.retain(|&index| !taken.insert(ids[index]));
    for index in in_byte_order {
        let mut key = keys[index].clone();
        while !taken.insert(ids[index]) {
            key.push('\'');
            ids[index] = StreamId::new(seed, &key);
        }
    }
    ids
}

#[derive(Clone, Copy, Debug)]
pub struct Stream {
    state: [u32; 4],
    /// How many values `sequence` distributions have taken.
    turns: usize,
}

impl Stream {
    /// The stream of a replication, counted from 1.
    pub fn new(StreamId(mut hash): StreamId, replication: u32) -> Self {
        let mut state = [(); 4].map(|()| {
            hash = (hash ^ hash >> 16).wrapping_mul(2_246_822_507);
            hash = (hash ^ hash >> 13).wrapping_mul(3_266_489_909);
            hash ^= hash >> 16;
            hash
        });
        // Added after hashing: a 32-bit hash of the number would make some replications coincide.
        state[0] = state[0].wrapping_add(replication.wrapping_sub(1).wrapping_mul(0x9E37_79B9));
        let mut stream = Self { state, turns: 0 };
        for _ in 0..12 {
            stream.uniform();
        }
        stream
    }

    /// A multiple of 2⁻³² in [0, 1).
    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        Self::uniform_from(self.word().into())
    }

    /// `word` ÷ 2³², in a form that vectorises: the word is made the fraction of a number from 1 to 2.
    #[inline(always)]
    pub(super) fn uniform_from(word: u64) -> f64 {
        f64::from_bits(1f64.to_bits() | word << 20) - 1.0
    }

    #[inline(always)]
    pub(super) fn word(&mut self) -> u32 {
        let [a, b, c, d] = self.state;
        let d = d.wrapping_add(1);
        let t = a.wrapping_add(b).wrapping_add(d);
        self.state = [b ^ b >> 9, c.wrapping_mul(9), c.rotate_left(21).wrapping_add(t), d];
        t
    }

    pub(super) fn next_turn(&mut self) -> usize {
        self.turns += 1;
        self.turns - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_later_of_two_colliding_keys_gains_a_prime() {
        let keys = ["s998952.time", "s1016200.time"].map(String::from);
        assert_eq!(StreamId::new("1", &keys[0]), StreamId::new("1", &keys[1]));
        let expected = [StreamId::new("1", "s998952.time'"), StreamId::new("1", "s1016200.time")];
        assert_eq!(distinct_ids("1", &keys), expected);
    }
}
