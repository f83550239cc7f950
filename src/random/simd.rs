//! Choosing vector instructions when the program runs, so that a plain build is a fast one.

use std::sync::OnceLock;

use pulp::{Arch, Simd, WithSimd};

use super::{Distribution, Stream};

static CHOSEN: OnceLock<Arch> = OnceLock::new();

/// Instructions that draws can use. All give the same bits.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    pub name: &'static str,
    arch: Arch,
}

impl InstructionSet {
    /// Those that this processor has, slowest first.
    pub fn available() -> Vec<Self> {
        let sets = [
            ("portable", Some(Arch::Scalar)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", pulp::x86::V3::try_new().map(Arch::V3)),
            #[cfg(target_arch = "x86_64")]
            ("avx512", pulp::x86::V4::try_new().map(Arch::V4)),
        ];
        sets.into_iter().filter_map(|(name, arch)| Some(Self { name, arch: arch? })).collect()
    }

    /// Uses this set in place of the fastest. It must come before the first draw.
    pub fn choose(self) {
        CHOSEN.get_or_init(|| self.arch);
    }
}

pub(super) fn fill(distribution: &Distribution, stream: &mut Stream, out: &mut [f64]) {
    struct Fill<'a>(&'a Distribution, &'a mut Stream, &'a mut [f64]);

    impl WithSimd for Fill<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) {
            self.0.fill_with_any_instructions(self.1, self.2);
        }
    }

    CHOSEN.get_or_init(Arch::new).dispatch(Fill(distribution, stream, out));
}
