//! Adds the PTX to a staticlib, which rustc only archives and a C program links later.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use object::read::archive::ArchiveFile;

/// Makes the file `object` the first member of `archive`.
pub fn add(archive: &Path, object: &Path) -> Result<()> {
    let rewrite = || {
        let (old, object) = (fs::read(archive)?, fs::read(object)?);
        let mut members = vec![("omp_ptx.o", &object[..])];
        for found in ArchiveFile::parse(&old[..])?.members() {
            let found = found?;
            members.push((str::from_utf8(found.name())?, found.data(&old[..])?));
        }
        crate::archive::write(archive, members.into_iter())
    };
    rewrite().with_context(|| format!("cannot add the PTX to {}", archive.display()))
}
