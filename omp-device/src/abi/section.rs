//! The linker section that carries a program's PTX: a [`SectionHeader`], then for each variant of
//! each kernel an [`ImageHeader`], its entry's name, its PTX, its conditions, its copy plan and its
//! cubins, with no padding.

use std::ffi::CStr;
use std::fmt;

use bytemuck::checked::try_pod_read_unaligned;
use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable, bytes_of};

use super::conditions::{Node, Variant};
use super::site::{Key, VERSION};

/// Starts the section, even in a program with no kernels.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SectionHeader {
    /// [`VERSION`].
    pub version: u32,
    /// The oldest architecture that runs the PTX, such as 75.
    pub arch: u32,
    /// The oldest driver that reads it, as `cuDriverGetVersion` counts: 11080 for CUDA 11.8.
    pub driver: u32,
    /// How many images follow.
    pub images: u32,
}

/// The bytes that a part of a kernel's stack may grow by, unless the user says otherwise. Both are 0 if the
/// kernel has no such part.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct StackRoom {
    /// However little memory is free.
    pub least: u32,
    /// Where there is enough.
    pub wanted: u32,
}

/// The bytes of stack that each thread of a kernel needs. All are 0 if the driver can tell by itself.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct StackNeeds {
    /// How far real calls can go past the last check of their depth.
    pub margin: u32,
    /// How far they can go before the first.
    pub unchecked: u32,
    /// The two parts: [`Self::LOOPS`] and [`Self::CALLS`].
    pub rooms: [StackRoom; 2],
}

impl StackNeeds {
    /// The part for the frames of the loops that were recursion.
    pub const LOOPS: usize = 0;
    /// The part for real calls that may nest without a bound.
    pub const CALLS: usize = 1;

    /// All that lies below the entry's own frame, if the parts get so many `bytes`.
    pub fn total(&self, bytes: [u32; 2]) -> usize {
        let calls =
            (self.margin as usize + bytes[Self::CALLS] as usize).max(self.unchecked as usize);
        bytes[Self::LOOPS] as usize + calls
    }
}

/// What the runtime needs to know of a kernel, apart from its PTX.
#[derive(Clone, Copy, Debug, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct ImageHeader {
    /// Which kernel this is.
    pub key: Key,
    /// Which of its forms.
    pub variant: Variant,
    /// The size of a team's `#[shared]` variables.
    pub team_bytes: u32,
    /// What it needs if it recurses or calls through pointers.
    pub stack: StackNeeds,
    /// Whether the kernel reaches `omp::println!`.
    pub prints: u32,
    /// Whether it has a path that panics.
    pub can_fail: u32,
    /// The most threads that a block of this kernel may have.
    pub max_threads: u32,
    /// A combination of this type's constants.
    pub traits: u32,
}

impl ImageHeader {
    /// The kernel needs a heap.
    pub const ALLOCATES: u32 = 1;
    /// It reaches `omp::rng()`.
    pub const DRAWS: u32 = 2;
    /// It is a chain whose tasks get teams, and their lanes can share a loop with no change of result.
    pub const SPLITS: u32 = 4;

    /// The header of a kernel that needs nothing.
    pub fn new(key: Key, variant: Variant, max_threads: u32) -> Self {
        let (team_bytes, stack, prints, traits) = Default::default();
        Self { key, variant, team_bytes, stack, prints, can_fail: 1, max_threads, traits }
    }
}

/// One variant of a kernel in the section.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    /// What is known of it.
    pub header: ImageHeader,
    /// The name of its entry.
    pub name: &'a CStr,
    /// Its module.
    pub ptx: &'a CStr,
    /// The bytes of the [`Node`]s that the kernel's other variants depend on, if this is the checked one.
    pub conditions: &'a [u8],
    /// The bytes of its [`CopyPlan`](super::copy_plan::CopyPlan), if this is the checked one.
    pub copy_plan: &'a [u8],
    /// Its machine code for some architectures, as [`write_cubin`] lists it.
    pub cubins: &'a [u8],
}

impl<'a> Image<'a> {
    /// Those nodes.
    pub fn nodes(&self) -> Result<Vec<Node>, SectionError> {
        let mut data = self.conditions;
        (0..data.len() / size_of::<Node>()).map(|_| plain(&mut data)).collect()
    }

    /// The best cubin for a GPU of this `arch`. That runs those of its own generation up to its own.
    pub fn cubin(&self, arch: u32) -> Option<&'a [u8]> {
        let mut data = self.cubins;
        let all = std::iter::from_fn(|| plain::<u32>(&mut data).ok().zip(counted(&mut data).ok()));
        let fitting = all.filter(|&(own, _)| own / 10 == arch / 10 && own <= arch);
        fitting.max_by_key(|&(own, _)| own).map(|(_, cubin)| cubin)
    }
}

/// Adds the `cubin` for `arch` to an image's `cubins`.
pub fn write_cubin(cubins: &mut Vec<u8>, arch: u32, cubin: &[u8]) {
    cubins.extend([arch, cubin.len() as u32].into_iter().flat_map(u32::to_ne_bytes));
    cubins.extend(cubin);
}

/// Why a section cannot be read.
#[derive(Debug, PartialEq)]
pub enum SectionError {
    /// It is of another [`VERSION`].
    Version,
    /// It ends too early.
    CutShort,
}

impl fmt::Display for SectionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Version => "`cargo omp` and `omp-offload` are of different versions",
            Self::CutShort => "the PTX section is cut short",
        })
    }
}

impl std::error::Error for SectionError {}

/// The section for `images`, whose PTX needs this [`arch`](SectionHeader::arch) and
/// [`driver`](SectionHeader::driver).
pub fn write_section(arch: u32, driver: u32, images: &[Image<'_>]) -> Vec<u8> {
    let header = SectionHeader { version: VERSION, arch, driver, images: images.len() as u32 };
    let mut data = bytes_of(&header).to_vec();
    for &Image { ref header, name, ptx, conditions, copy_plan, cubins } in images {
        data.extend(bytes_of(header));
        let (name, ptx) = (name.to_bytes_with_nul(), ptx.to_bytes_with_nul());
        for bytes in [name, ptx, conditions, copy_plan, cubins] {
            data.extend((bytes.len() as u32).to_ne_bytes());
            data.extend(bytes);
        }
    }
    data
}

fn plain<T: CheckedBitPattern>(data: &mut &[u8]) -> Result<T, SectionError> {
    let bytes = data.split_off(..size_of::<T>()).ok_or(SectionError::CutShort)?;
    try_pod_read_unaligned(bytes).map_err(|_| SectionError::Version)
}

fn counted<'a>(data: &mut &'a [u8]) -> Result<&'a [u8], SectionError> {
    let len = plain::<u32>(data)? as usize;
    data.split_off(..len).ok_or(SectionError::CutShort)
}

fn text<'a>(data: &mut &'a [u8]) -> Result<&'a CStr, SectionError> {
    CStr::from_bytes_until_nul(counted(data)?).map_err(|_| SectionError::CutShort)
}

/// The reverse of [`write_section`].
pub fn read_section(mut data: &[u8]) -> Result<(SectionHeader, Vec<Image<'_>>), SectionError> {
    let header: SectionHeader = plain(&mut data)?;
    if header.version != VERSION {
        return Err(SectionError::Version);
    }
    let image = |_| {
        let (header, name, ptx) = (plain(&mut data)?, text(&mut data)?, text(&mut data)?);
        Ok(Image {
            header,
            name,
            ptx,
            conditions: counted(&mut data)?,
            copy_plan: counted(&mut data)?,
            cubins: counted(&mut data)?,
        })
    };
    Ok((header, (0..header.images).map(image).collect::<Result<_, _>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_section_of_this_version_is_read() {
        let header = ImageHeader::new(Zeroable::zeroed(), Variant::Tiled, 256);
        let (conditions, mut cubins) = (&[0; 28], Vec::new());
        [80, 86, 90].into_iter().for_each(|arch| write_cubin(&mut cubins, arch, &[arch as u8]));
        let image = Image {
            header,
            name: c"add",
            ptx: c".version 7.8",
            conditions,
            copy_plan: &[1],
            cubins: &cubins,
        };
        let mut data = write_section(90, 11080, &[image; 2]);
        let (header, images) = read_section(&data).unwrap();
        assert_eq!((header.arch, images[1].name, images[1].ptx), (90, image.name, image.ptx));
        assert_eq!(images[1].nodes().unwrap().len(), 1);
        let chosen = [75, 80, 89, 90, 100].map(|arch| images[1].cubin(arch).map(|cubin| cubin[0]));
        assert_eq!(chosen, [None, Some(80), Some(86), Some(90), None]);
        for len in 0..data.len() {
            assert_eq!(read_section(&data[..len]).err(), Some(SectionError::CutShort));
        }
        data[0] ^= 1;
        assert_eq!(read_section(&data).err(), Some(SectionError::Version));
    }
}
