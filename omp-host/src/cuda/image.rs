//! The PTX that `cargo omp` has linked into the program.

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::LazyLock;

use bytemuck::pod_read_unaligned;
use omp_device::abi::{ImageHeader, Key, SectionHeader, VERSION};

/// One kernel.
pub(super) struct Image {
    pub header: ImageHeader,
    pub name: &'static CStr,
    pub ptx: &'static CStr,
}

pub(super) struct Section {
    pub header: SectionHeader,
    pub images: HashMap<Key, Image>,
}

/// Makes the linker define the section's bounds even if the program has no PTX.
#[used]
#[unsafe(link_section = "omp_ptx")]
static NOTHING: [u8; 0] = [];

unsafe extern "C" {
    static __start_omp_ptx: u8;
    static __stop_omp_ptx: u8;
}

/// The program's kernels, or why it has none.
pub(super) static SECTION: LazyLock<Result<Section, String>> = LazyLock::new(|| {
    std::hint::black_box(&NOTHING);
    let (start, stop) = (&raw const __start_omp_ptx, &raw const __stop_omp_ptx);
    // SAFETY: the linker puts these symbols around the section, which nothing writes.
    let mut rest = unsafe { std::slice::from_raw_parts(start, stop.addr() - start.addr()) };
    if rest.is_empty() {
        return Err(crate::device::NO_PTX.into());
    }
    let mut take = |len: usize| rest.split_off(..len).expect("the PTX section is whole");
    let header: SectionHeader = pod_read_unaligned(take(size_of::<SectionHeader>()));
    if header.version != VERSION {
        return Err("`cargo omp` and `omp-offload` are of different versions".into());
    }
    let image = |_| {
        let header: ImageHeader = pod_read_unaligned(take(size_of::<ImageHeader>()));
        let mut text =
            |len: u32| CStr::from_bytes_until_nul(take(len as usize)).unwrap_or_default();
        (header.key, Image { header, name: text(header.name_len), ptx: text(header.ptx_len) })
    };
    Ok(Section { header, images: (0..header.kernels).map(image).collect() })
});
