//! The linker section that carries a program's PTX: a [`SectionHeader`], then for each kernel an
//! [`ImageHeader`], its entry's name and its PTX, with no padding.

use std::ffi::CStr;
use std::fmt;

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};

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
    /// How many kernels follow.
    pub kernels: u32,
}

/// What the runtime needs to know of a kernel, beside its PTX.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ImageHeader {
    /// Which kernel this is.
    pub key: Key,
    /// The size of a team's `#[shared]` variables.
    pub team_bytes: u32,
    /// If the kernel recurses or calls through pointers, a bound on its largest frame; else 0.
    pub frame_bytes: u32,
    /// Whether the kernel reaches `omp::println!`.
    pub prints: u32,
    /// The most threads that a block of this kernel may have.
    pub max_threads: u32,
}

/// One kernel in the section.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    /// What is known of it.
    pub header: ImageHeader,
    /// The name of its entry.
    pub name: &'a CStr,
    /// Its module.
    pub ptx: &'a CStr,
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
    let header = SectionHeader { version: VERSION, arch, driver, kernels: images.len() as u32 };
    let mut data = bytes_of(&header).to_vec();
    for Image { header, name, ptx } in images {
        data.extend(bytes_of(header));
        for text in [name, ptx].map(|text| text.to_bytes_with_nul()) {
            data.extend((text.len() as u32).to_ne_bytes());
            data.extend(text);
        }
    }
    data
}

/// The reverse of [`write_section`].
pub fn read_section(mut data: &[u8]) -> Result<(SectionHeader, Vec<Image<'_>>), SectionError> {
    fn plain<T: Pod>(data: &mut &[u8]) -> Result<T, SectionError> {
        data.split_off(..size_of::<T>()).map(pod_read_unaligned).ok_or(SectionError::CutShort)
    }
    fn text<'a>(data: &mut &'a [u8]) -> Result<&'a CStr, SectionError> {
        let len = plain::<u32>(data)? as usize;
        let text = data.split_off(..len).map(CStr::from_bytes_until_nul);
        text.and_then(Result::ok).ok_or(SectionError::CutShort)
    }
    let header: SectionHeader = plain(&mut data)?;
    if header.version != VERSION {
        return Err(SectionError::Version);
    }
    let image =
        |_| Ok(Image { header: plain(&mut data)?, name: text(&mut data)?, ptx: text(&mut data)? });
    Ok((header, (0..header.kernels).map(image).collect::<Result<_, _>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_section_of_this_version_is_read() {
        let image = Image { header: Zeroable::zeroed(), name: c"add", ptx: c".version 7.8" };
        let mut data = write_section(90, 11080, &[image; 2]);
        let (header, images) = read_section(&data).unwrap();
        assert_eq!((header.arch, images[1].name, images[1].ptx), (90, image.name, image.ptx));
        for len in 0..data.len() {
            assert_eq!(read_section(&data[..len]).err(), Some(SectionError::CutShort));
        }
        data[0] ^= 1;
        assert_eq!(read_section(&data).err(), Some(SectionError::Version));
    }
}
