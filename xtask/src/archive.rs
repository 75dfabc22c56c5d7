//! Archives of object files.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::Result;
use ar_archive_writer::{
    ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream,
};

/// Writes `members`, each a name and its contents, to `path`.
pub fn write<'a>(path: &Path, members: impl Iterator<Item = (&'a str, &'a [u8])>) -> Result<()> {
    let member =
        |(name, data): (&str, _)| NewArchiveMember::new(data, &DEFAULT_OBJECT_READER, name.into());
    let members = Vec::from_iter(members.map(member));
    let mut file = BufWriter::new(File::create(path)?);
    write_archive_to_stream(&mut file, &members, ArchiveKind::Gnu, false, None)?;
    Ok(file.into_inner().map(drop)?)
}
