//! The mbox beside a download, which keeps the mail that the server's copy no longer has. The
//! download itself can then go on following the server.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hunkmail_sources::{RawMail, Sink, mbox};

use crate::error::{Error, Result};
use crate::folder::files::{hidden_beside, put_in_place, remove_if_there};

/// `2024-June.txt.kept` for `2024-June.txt`, and for `2024-June.txt.gz` too.
pub fn path_for(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{}.kept", name.trim_end_matches(".gz")))
}

/// The next state of such a file.
pub struct RemovedMail<'a> {
    path: &'a Path,
    hidden: PathBuf,
    file: File,
}

impl<'a> RemovedMail<'a> {
    pub fn empty(path: &'a Path) -> Result<RemovedMail<'a>> {
        let hidden = hidden_beside(path, "part");
        let file = File::create(&hidden).map_err(Error::at(&hidden))?;
        Ok(RemovedMail { path, hidden, file })
    }

    /// With the mail that is kept already.
    pub fn continuing(path: &'a Path) -> Result<RemovedMail<'a>> {
        let mut draft = RemovedMail::empty(path)?;
        if path.exists() {
            let mut old = File::open(path).map_err(Error::at(path))?;
            io::copy(&mut old, &mut draft.file).map_err(Error::at(path))?;
        }
        Ok(draft)
    }

    /// Adds the wanted ones of the mails that `read` hands to its sink.
    pub fn add(
        &mut self,
        is_wanted: impl Fn(&RawMail) -> bool,
        read: impl FnOnce(&mut Sink) -> Result<()>,
    ) -> Result<()> {
        let mut written = Ok(());
        read(&mut |mail| {
            if let Ok(mail) = mail
                && is_wanted(&mail)
            {
                written = self.file.write_all(&mbox::entry(&mail.bytes));
            }
            match written {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        })?;
        written.map_err(Error::at(&self.hidden))
    }

    /// Without mail, there is no file.
    pub fn save(self) -> Result<()> {
        let metadata = self.file.metadata().map_err(Error::at(&self.hidden))?;
        if metadata.len() > 0 {
            return put_in_place(&self.hidden, self.path);
        }
        fs::remove_file(&self.hidden).map_err(Error::at(&self.hidden))?;
        remove_if_there(self.path)
    }
}
