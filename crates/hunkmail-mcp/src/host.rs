//! What the server needs from the program around it.

use anyhow::{Error, Result};
use hunkmail_archive::Index;

/// Only the binary knows which archive is meant, and which commands help after an error.
pub trait Host: Send + Sync + 'static {
    /// Opens the index as any command does, with a migration if one is due. It must write nothing to
    /// standard output.
    fn open(&self) -> Result<Index>;

    /// The lines that the terminal prints for this error.
    fn explain(&self, error: &Error) -> Vec<String>;
}
