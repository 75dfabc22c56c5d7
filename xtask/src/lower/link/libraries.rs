//! The bitcode in rlibs, found by the symbols that it defines.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use memmap2::Mmap;
use object::read::archive::{ArchiveFile, ArchiveOffset};
use object::{Object, ObjectSection};

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// The files that a program is made of.
pub struct Libraries {
    files: Vec<(PathBuf, Mmap)>,
    /// How many of the files, from the first, are twins.
    twins: usize,
}

/// An object file in one of them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member {
    file: usize,
    offset: u64,
}

/// Which member defines each symbol.
pub struct Index<'a>(HashMap<&'a [u8], Member>);

impl Index<'_> {
    /// The member that defines `symbol`.
    pub fn find(&self, symbol: &str) -> Option<Member> {
        self.0.get(symbol.as_bytes()).copied()
    }
}

/// An object file is bitcode, or holds it in a section; or it came from another language.
fn bitcode_in(object: &[u8]) -> Option<&[u8]> {
    if object.starts_with(BITCODE_MAGIC) {
        return Some(object);
    }
    let section = object::File::parse(object).ok()?.section_by_name(".llvmbc")?.data().ok();
    section.filter(|data| data.starts_with(BITCODE_MAGIC))
}

fn map(path: &Path) -> std::io::Result<Mmap> {
    // SAFETY: cargo locks the target folder, and has finished with this crate's dependencies.
    unsafe { Mmap::map(&File::open(path)?) }
}

impl Libraries {
    /// Opens the `twins` and the `others`.
    pub fn open(twins: &[PathBuf], others: &[PathBuf]) -> Result<Self> {
        let open = |path: &PathBuf| {
            let data = map(path).with_context(|| format!("cannot read {}", path.display()))?;
            Ok((path.clone(), data))
        };
        let files = twins.iter().chain(others).map(open).collect::<Result<_>>()?;
        Ok(Self { files, twins: twins.len() })
    }

    /// The bitcode of those twins that mention any of `symbols`.
    pub fn twins_that_mention(&self, symbols: &[&str]) -> Result<Vec<&[u8]>> {
        let mut modules = Vec::new();
        for (_, data) in &self.files[..self.twins] {
            if data.starts_with(BITCODE_MAGIC) {
                modules.push(&data[..]);
                continue;
            }
            for member in ArchiveFile::parse(&data[..])?.members() {
                modules.extend(bitcode_in(member?.data(&data[..])?));
            }
        }
        let mentions =
            |bitcode, symbol: &str| memchr::memmem::find(bitcode, symbol.as_bytes()).is_some();
        modules.retain(|bitcode| symbols.iter().any(|symbol| mentions(bitcode, symbol)));
        Ok(modules)
    }

    /// Reads the archives' tables of symbols.
    pub fn index(&self) -> Result<Index<'_>> {
        let mut members = HashMap::new();
        for (file, (path, data)) in self.files.iter().enumerate() {
            if data.starts_with(BITCODE_MAGIC) {
                continue;
            }
            let symbols = ArchiveFile::parse(&data[..]).and_then(|archive| archive.symbols());
            let symbols = symbols.with_context(|| format!("cannot read {}", path.display()))?;
            for symbol in symbols.into_iter().flatten() {
                let symbol = symbol?;
                members.entry(symbol.name()).or_insert(Member { file, offset: symbol.offset().0 });
            }
        }
        Ok(Index(members))
    }

    /// The bitcode of `member`, if it has any.
    pub fn bitcode(&self, member: Member) -> Result<Option<&[u8]>> {
        let data = &self.files[member.file].1[..];
        let object = ArchiveFile::parse(data)?.member(ArchiveOffset(member.offset))?;
        // A C compiler's bitcode may be from another LLVM, and is foreign code in any case.
        let is_rust = object.name().ends_with(b".rcgu.o");
        Ok(bitcode_in(object.data(data)?).filter(|_| is_rust))
    }
}
