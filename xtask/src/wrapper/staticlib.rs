//! Adds the PTX to a staticlib, which rustc only archives and a C program links later.

use std::fs;
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result};
use ar_archive_writer::{
    ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream,
};
use object::read::archive::ArchiveFile;

/// Makes the file `object` the first member of `archive`.
pub fn add(archive: &Path, object: &Path) -> Result<()> {
    let rewrite = || {
        let (old, object) = (fs::read(archive)?, fs::read(object)?);
        let member = |data, name| NewArchiveMember::new(data, &DEFAULT_OBJECT_READER, name);
        let mut members = vec![member(&object[..], "omp_ptx.o".into())];
        for found in ArchiveFile::parse(&old[..])?.members() {
            let found = found?;
            members.push(member(found.data(&old[..])?, str::from_utf8(found.name())?.into()));
        }
        let mut file = BufWriter::new(fs::File::create(archive)?);
        write_archive_to_stream(&mut file, &members, ArchiveKind::Gnu, false, None)?;
        anyhow::Ok(file.into_inner().map(drop)?)
    };
    rewrite().with_context(|| format!("cannot add the PTX to {}", archive.display()))
}
