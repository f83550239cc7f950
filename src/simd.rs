//! Choosing vector instructions when the program runs, so that a plain build is a fast one.

use std::sync::OnceLock;

use pulp::Arch;

static CHOSEN: OnceLock<Arch> = OnceLock::new();

/// Instructions that draws and tallies can use. All give the same bits.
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

/// Compiles `work` for each set, and runs it with the chosen one. Only what is inlined into it gains.
#[inline(always)]
pub fn vectorised(work: impl FnOnce()) {
    CHOSEN.get_or_init(Arch::new).dispatch(work);
}

/// Starts to bring a value into the cache, without waiting for it.
#[inline(always)]
pub fn prefetch<T>(_value: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(_value).cast());
    }
}
