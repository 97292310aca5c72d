//! Committed files that a task writes.

use std::fs;

use anyhow::{Result, ensure};

/// Writes a file of the checkout or, with `check`, fails unless it already holds `text`.
pub fn update(path: &str, text: &str, check: bool) -> Result<()> {
    let file = crate::project_root().join(path);
    if fs::read_to_string(&file).is_ok_and(|old| old == text) {
        return Ok(());
    }
    ensure!(
        !check,
        "{path} is stale: run this task without --check, and read the diff"
    );
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(file, text)?;
    println!("wrote {path}");
    Ok(())
}
