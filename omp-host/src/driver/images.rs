//! The PTX that `cargo omp` has linked into the program.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use omp_device::abi::copy_plan::CopyPlan;
use omp_device::abi::{Image, Key, SectionHeader, Variant, read_section};
use omp_device::symbol;

use super::interface::{Failure, NO_PTX, Outcome, Variants};
use crate::base::erased_kernel::KernelVtable;

pub(super) struct Section {
    pub header: SectionHeader,
    /// In the order of the source.
    images: Vec<Image<'static>>,
    numbers: HashMap<(Key, Variant), usize>,
    /// The copy plan of each, once it has been read.
    plans: Vec<OnceLock<Option<CopyPlan>>>,
}

/// Makes the linker define the section's bounds even if the program has no PTX.
#[used]
#[unsafe(link_section = symbol!(SECTION))]
static NOTHING: [u8; 0] = [];

unsafe extern "C" {
    #[link_name = symbol!(SECTION_START)]
    static START: u8;
    #[link_name = symbol!(SECTION_STOP)]
    static STOP: u8;
}

/// The program's kernels, or why it has none.
pub(super) static SECTION: LazyLock<Result<Section, String>> = LazyLock::new(|| {
    std::hint::black_box(&NOTHING);
    let (start, stop) = (&raw const START, &raw const STOP);
    // SAFETY: the linker puts these symbols around the section, which nothing writes.
    let data = unsafe { std::slice::from_raw_parts(start, stop.addr() - start.addr()) };
    if data.is_empty() {
        return Err(NO_PTX.into());
    }
    let (header, images) = read_section(data).map_err(|error| error.to_string())?;
    let keys = images.iter().map(|image| (image.header.key, image.header.variant));
    let plans = images.iter().map(|_| OnceLock::new()).collect();
    Ok(Section { header, numbers: keys.zip(0..).collect(), images, plans })
});

/// The copy plan of the kernel with this `key`, if it needs one.
pub(crate) fn copy_plan(key: Key) -> Option<&'static CopyPlan> {
    let Section { images, numbers, plans, .. } = SECTION.as_ref().ok()?;
    let number = *numbers.get(&(key, Variant::Checked))?;
    let bytes = Some(images[number].copy_plan).filter(|bytes| !bytes.is_empty());
    let read = |bytes| CopyPlan::from_bytes(bytes).expect("the section's version is ours");
    plans[number].get_or_init(|| bytes.map(read)).as_ref()
}

/// The variants that a kernel has.
pub(super) fn variants(vtable: &KernelVtable) -> Outcome<Variants> {
    let checked = find(vtable, Variant::Checked)?;
    let all = [Variant::Checked, Variant::Proved, Variant::Tiled]
        .into_iter()
        .flat_map(|it| find(vtable, it).ok());
    Ok(Variants {
        conditions: checked.nodes().expect("the section's version is ours"),
        copy_plan: copy_plan(checked.header.key),
        has_tiles: find(vtable, Variant::Tiled).is_ok(),
        traits: all.fold(0, |traits, image| traits | image.header.traits),
        has_team_memory: checked.header.team_bytes > 0,
        is_infallible: find(vtable, Variant::Proved).unwrap_or(checked).header.can_fail == 0,
    })
}

/// The image of one of them.
pub(super) fn find(vtable: &KernelVtable, variant: Variant) -> Outcome<&'static Image<'static>> {
    let key = (vtable.identity.key(), variant);
    SECTION.as_ref().ok().and_then(|it| Some(&it.images[*it.numbers.get(&key)?])).ok_or_else(|| {
        let site = vtable.site;
        let text = format!(
            "the program has no GPU code for the loop of `{}` at {}:{}; code that only a `host` variant reaches has none",
            site.function, site.file, site.line
        );
        Failure { code: Failure::NOT_FOUND, text }
    })
}

/// The images that launches are likely to use, by their distance from `image` in the source. A
/// checked variant counts only if its kernel has no other.
#[cfg(omp_cuda)]
pub(super) fn neighbours(image: &Image<'_>) -> Vec<&'static Image<'static>> {
    let Ok(Section { images, numbers, .. }) = &*SECTION else { return Vec::new() };
    let own = numbers[&(image.header.key, image.header.variant)];
    let is_likely = |(_, it): &(usize, &Image<'_>)| {
        it.header.variant != Variant::Checked || it.conditions.is_empty()
    };
    let mut likely = Vec::from_iter(images.iter().enumerate().filter(is_likely));
    likely.sort_by_key(|(number, _)| number.abs_diff(own));
    likely.into_iter().map(|(_, image)| image).collect()
}
