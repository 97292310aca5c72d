//! Reading and writing users' files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

const MAX_MEBIBYTES: usize = 64;

/// The largest source that is analysed.
pub const MAX_BYTES: usize = MAX_MEBIBYTES << 20;

pub fn too_large() -> io::Error {
    io::Error::other(format!("larger than the limit of {MAX_MEBIBYTES} MiB"))
}

pub struct Decoded {
    pub text: String,
    /// Some bytes were not valid text, and U+FFFD stands for them.
    pub lossy: bool,
}

pub fn read(path: &Path) -> io::Result<Decoded> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_BYTES as u64 {
        return Err(too_large());
    }
    read_from(file)
}

pub fn read_from(reader: impl Read) -> io::Result<Decoded> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(too_large());
    }
    let (text, _, lossy) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Decoded {
        text: text.into_owned(),
        lossy,
    })
}

/// Gives `path` all of `bytes`, or leaves it as it was.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let destination = match &existing {
        // A device or a pipe is written to, never replaced.
        Some(metadata) if !metadata.is_file() => return fs::write(path, bytes),
        Some(metadata) if metadata.permissions().readonly() => {
            return Err(io::Error::other("the file is read-only"));
        }
        // So that a symbolic link stays one.
        Some(_) => fs::canonicalize(path)?,
        None => std::path::absolute(path)?,
    };
    let folder = destination.parent().unwrap_or(&destination);
    // `File::create_new` gives the user's usual permissions, where a temporary file is private.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(&destination)?;
    Ok(())
}
