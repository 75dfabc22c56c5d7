//! The linker section that carries a program's PTX.

use std::ffi::CString;

use anyhow::Result;
use object::read::archive::ArchiveFile;
use object::write::{Symbol, SymbolSection};
use object::{
    BinaryFormat, Endianness, Object, ObjectSection, SectionFlags, SectionKind, SymbolFlags,
    SymbolKind, SymbolScope, elf,
};
use omp_device::abi::{self, ImageHeader, SectionHeader, symbols};

use crate::arch::Arch;
use crate::platform;

/// The PTX of one variant of a kernel.
pub struct Image {
    /// What the runtime needs to know of it.
    pub header: ImageHeader,
    /// The name of its entry.
    pub name: String,
    /// Its module.
    pub ptx: String,
    /// For the checked variant, the nodes that the others depend on.
    pub conditions: Vec<u8>,
    /// For that too, the bytes of the kernel's copy plan.
    pub copy_plan: Vec<u8>,
    /// Its machine code for some architectures.
    pub cubins: Vec<u8>,
}

/// What starts the first line of a module; the kernel's place in the source follows.
pub const SOURCE_COMMENT: &str = "// Source: ";

impl Image {
    /// The kernel's file, line and column.
    pub fn source(&self) -> &str {
        self.ptx.lines().next().and_then(|line| line.strip_prefix(SOURCE_COMMENT)).unwrap_or("")
    }
}

/// The contents of the section.
pub fn encode<'a>(arch: Arch, images: impl IntoIterator<Item = &'a Image>) -> Result<Vec<u8>> {
    let terminate =
        |image: &'a Image| Ok((image, CString::new(&*image.name)?, CString::new(&*image.ptx)?));
    let owned = images.into_iter().map(terminate).collect::<Result<Vec<_>>>()?;
    let images =
        owned.iter().map(|(Image { header, conditions, copy_plan, cubins, .. }, name, ptx)| {
            abi::Image { header: *header, name, ptx, conditions, copy_plan, cubins }
        });
    Ok(abi::write_section(arch.number(), arch.driver(), &Vec::from_iter(images)))
}

/// An object file for the target `triple` that holds `contents` in the section.
pub fn object_file(triple: &str, contents: &[u8]) -> Result<Vec<u8>> {
    let architecture = platform::processor(Some(triple))?;
    let mut file = object::write::Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    let id = file.add_section(Vec::new(), symbols::SECTION.into(), SectionKind::ReadOnlyData);
    let section = file.section_mut(id);
    section.set_data(contents, 1);
    section.flags = SectionFlags::Elf { sh_flags: (elf::SHF_ALLOC | elf::SHF_GNU_RETAIN).into() };
    // A linker would define the section's bounds itself. But it takes a member out of a staticlib
    // only for a symbol, and these are the ones that the runtime asks for.
    for (bound, value) in
        [(symbols::SECTION_START, 0), (symbols::SECTION_STOP, contents.len() as u64)]
    {
        file.add_symbol(Symbol {
            name: bound.into(),
            value,
            size: 0,
            kind: SymbolKind::Data,
            scope: SymbolScope::Linkage,
            weak: false,
            section: SymbolSection::Section(id),
            flags: SymbolFlags::None,
        });
    }
    // Without this note the linker makes the stack executable.
    file.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
    // GNU ld honours the flag that retains the section only for this ABI.
    file.flags = object::FileFlags::Elf { os_abi: elf::ELFOSABI_GNU, abi_version: 0, e_flags: 0 };
    Ok(file.write()?)
}

/// The architecture and kernels in a linked `program` or a staticlib, if it has the section.
pub fn read(program: &[u8]) -> Result<Option<(SectionHeader, Vec<Image>)>> {
    if let Ok(archive) = ArchiveFile::parse(program) {
        return archive.members().next().map_or(Ok(None), |first| read(first?.data(program)?));
    }
    let file = object::File::parse(program)?;
    let data = file.section_by_name(symbols::SECTION).map(|section| section.data()).transpose()?;
    data.filter(|data| !data.is_empty()).map(decode).transpose()
}

/// The reverse of [`encode`].
pub fn decode(data: &[u8]) -> Result<(SectionHeader, Vec<Image>)> {
    let (section, images) = abi::read_section(data)?;
    let own = |abi::Image { header, name, ptx, conditions, copy_plan, cubins }| {
        Ok(Image {
            header,
            name: name.to_str()?.into(),
            ptx: ptx.to_str()?.into(),
            conditions: conditions.into(),
            copy_plan: copy_plan.into(),
            cubins: cubins.into(),
        })
    };
    Ok((section, images.into_iter().map(own).collect::<Result<_>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_come_back_out_of_an_object_file() {
        let ptx = format!("{SOURCE_COMMENT}a b.rs:1:2\n.version 7.8\n");
        let header = ImageHeader::new(bytemuck::Zeroable::zeroed(), abi::Variant::Checked, 256);
        let (conditions, copy_plan, cubins) = Default::default();
        let image = Image { header, name: "add".into(), ptx, conditions, copy_plan, cubins };
        let contents = encode("sm_90".parse().unwrap(), [&image]).unwrap();
        let file = object_file("x86_64-unknown-linux-gnu", &contents).unwrap();
        let (header, images) = read(&file).unwrap().unwrap();
        assert_eq!((header.arch, header.images), (90, 1));
        assert_eq!((images[0].name.as_str(), images[0].source()), ("add", "a b.rs:1:2"));
    }
}
