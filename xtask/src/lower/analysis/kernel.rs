//! Finds the kernels in a twin, through the calls of the marker.

use omp_device::abi::symbols;
use std::fmt;

use anyhow::{Context, Result, ensure};
use bytemuck::pod_read_unaligned;
use omp_device::abi::copy_plan::CopyPlan;
use omp_device::abi::{self, Key, Site, SiteFacts};

use super::constants::{bytes_of, contents};
use super::names;
use crate::diagnostic::Location;
use crate::llvm::{DebugType, Module, Value};

/// The most threads in a block, unless the loop asks for more.
const USUAL_THREADS: u32 = 256;

/// The threads in a warp.
pub const WARP: u32 = 32;

/// What is known of one kernel before it is compiled.
pub struct KernelInfo {
    /// How the runtime will ask for it.
    pub key: Key,
    /// What the source says.
    pub facts: SiteFacts,
    /// Where its loop is.
    pub location: Location,
    /// What its data reaches.
    pub copy_plan: CopyPlan,
    /// Whether it may call the allocator.
    pub allocates: bool,
    /// Whether it formats the values in a panic's message.
    pub formats: bool,
}

impl KernelInfo {
    /// Whether one of [`Site`]'s flags is set.
    pub fn has(&self, flag: u32) -> bool {
        self.facts.flags & flag != 0
    }

    /// The width of its blocks, if that is a constant.
    pub fn threads(&self) -> Option<u32> {
        Some(self.facts.threads.min(abi::MAX_THREADS)).filter(|&threads| threads > 0)
    }

    /// The most threads in one of its blocks.
    pub fn max_threads(&self) -> u32 {
        let is_large = self.has(Site::LARGE_BLOCKS) || self.facts.threads > USUAL_THREADS;
        if is_large { abi::MAX_THREADS } else { USUAL_THREADS }
    }

    /// Whether a block may hold several teams, one in each row.
    pub fn has_rows(&self) -> bool {
        self.has(Site::TEAMS) && self.threads().is_none_or(|threads| threads == WARP)
    }

    /// The Rust function that runs one of its threads.
    pub fn body_name(&self) -> String {
        // The key starts with the type. Its place must not be in the bitcode.
        format!("kernel.{:032x}", pod_read_unaligned::<u128>(&bytemuck::bytes_of(&self.key)[..16]))
    }

    /// The name that profilers show, such as `add$line12$5f3a09c1`.
    pub fn entry_name(&self) -> String {
        let hash: u32 = pod_read_unaligned(&bytemuck::bytes_of(&self.key)[..4]);
        format!("{}$line{}${hash:08x}", names::legal(&self.function()), self.facts.line)
    }

    /// The function that holds its loop.
    pub fn function(&self) -> String {
        let name = &self.facts.function[..self.facts.function_len as usize];
        String::from_utf8_lossy(name).into_owned()
    }
}

impl fmt::Display for KernelInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the loop in `{}` at {}", self.function(), self.location)
    }
}

/// A kernel in a twin.
pub struct Found {
    /// What is known of it. It has no copy plan yet.
    pub kernel: KernelInfo,
    /// The function that runs one of its threads.
    pub body: Value,
    /// The type of its value.
    pub ty: DebugType,
}

fn read(module: &Module, marker: Value) -> Result<Found> {
    let mismatch = "this cargo-omp does not match the program's version of omp-offload; \
                    install the one from the same release or commit";
    let [body, identity, file] = marker.arguments().try_into().ok().context(mismatch)?;
    let identity = bytes_of(module, contents(identity).context(mismatch)?);
    let (type_id, facts) = identity.split_first_chunk().context(mismatch)?;
    let facts: SiteFacts =
        pod_read_unaligned(facts.get(..size_of::<SiteFacts>()).context(mismatch)?);
    ensure!(facts.version == abi::VERSION && body.is_function(), mismatch);

    let text = contents(file).and_then(|slice| slice.operands().find_map(contents));
    let file = text.map(|text| bytes_of(module, text)).unwrap_or_default();
    let file = String::from_utf8_lossy(&file).into_owned().into();
    let location = Location { file, line: facts.line, column: facts.column };
    let ty = body.type_argument().filter(|ty| !ty.fields().is_empty()).with_context(|| {
        format!(
            "cannot check the loop at {location} for pointers, because rustc wrote no debug \
             information for its types; nothing between cargo-omp and rustc may change `-Cdebuginfo`"
        )
    })?;
    let (key, copy_plan) = (Key::new(*type_id, &facts), CopyPlan::default());
    let kernel = KernelInfo { key, facts, location, copy_plan, allocates: false, formats: false };
    Ok(Found { kernel, body, ty })
}

/// The kernels that `module` launches. One may come up several times.
pub fn find(module: &Module) -> Result<Vec<Found>> {
    module.calls_of(symbols::MARKER).into_iter().map(|marker| read(module, marker)).collect()
}
