//! Windows. `unix.rs` says what each call is for, and the comments here say why it differs.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::windows::fs::{FileExt as _, OpenOptionsExt};
use std::os::windows::process::CommandExt;
use std::path::{Component, Path, PathBuf, Prefix};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use std::{env, thread};

use tempfile::{Builder, NamedTempFile};

use crate::access::Access;
use crate::moment::{Moment, created, modified};

const ERROR_ACCESS_DENIED: i32 = 5;
const ERROR_CRC: i32 = 23;
const ERROR_SHARING_VIOLATION: i32 = 32;
const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
const ERROR_IO_DEVICE: i32 = 1117;
/// Lets a folder be opened.
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
const FILE_SHARE_DELETE: u32 = 4;

/// About five seconds in all.
const RENAME_TRIES: u64 = 100;
const DEVICES: [&str; 4] = ["AUX", "CON", "NUL", "PRN"];
/// With a digit behind them.
const NUMBERED_DEVICES: [&str; 2] = ["COM", "LPT"];
/// The system and the administrators, whose names depend on the language.
const ALWAYS_ALLOWED: [&str; 2] = ["*S-1-5-18", "*S-1-5-32-544"];

// Files

/// Reads and writes at an offset, as on Unix. These also move the file's position.
pub trait FileExt {
    /// Fills the buffer, or fails.
    fn read_exact_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()>;
    /// Writes all of the bytes, or fails.
    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()>;
}

impl FileExt for File {
    fn read_exact_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        let mut done = 0;
        while done < bytes.len() {
            match self.seek_read(&mut bytes[done..], offset + done as u64)? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                count => done += count,
            }
        }
        Ok(())
    }

    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let mut done = 0;
        while done < bytes.len() {
            match self.seek_write(&bytes[done..], offset + done as u64)? {
                0 => return Err(ErrorKind::WriteZero.into()),
                count => done += count,
            }
        }
        Ok(())
    }
}

/// Stable Rust cannot ask for NTFS's own time of change. A copy keeps the time of modification, but
/// is newly created, so only an edit in place whose time was then set back goes unseen.
pub fn changed(metadata: &Metadata) -> Moment {
    let modified = modified(metadata);
    created(metadata).unwrap_or(modified).max(modified)
}

/// Error 5 is another one than on Unix.
pub fn is_bad_sector(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(ERROR_CRC | ERROR_IO_DEVICE))
}

/// Rust has no kind for one of the errors that say so.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == ErrorKind::BrokenPipe || error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED)
}

/// Only NTFS replaces a file that is open, and a virus scanner stops even that. Neither a scanner
/// nor a reader keeps a replaced file open for long.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    for milliseconds in 1..RENAME_TRIES {
        match fs::rename(from, to) {
            Err(error) if may_be_in_use(&error) => {
                thread::sleep(Duration::from_millis(milliseconds));
            }
            renamed => return renamed,
        }
    }
    fs::rename(from, to)
}

fn may_be_in_use(error: &io::Error) -> bool {
    let code = error.raw_os_error();
    matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
}

/// Network and virtual drives refuse this, and have no other way.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    let mut options = File::options();
    options.write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    if let Ok(folder) = options.open(folder) {
        let _ = folder.sync_all();
    }
    Ok(())
}

/// It has no path of its own, so this is a copy.
pub fn standard_input() -> io::Result<impl AsRef<Path>> {
    let mut copy = NamedTempFile::with_prefix("stdin-")?;
    io::copy(&mut io::stdin(), &mut copy)?;
    Ok(copy)
}

// Locks

/// A lock would keep readers out. To be open is mark enough, and each append is one step.
pub fn hold(_file: &File) -> io::Result<()> {
    Ok(())
}

/// Opening a file without sharing it for writing fails while a writer has it open.
pub fn remove_unless_held(path: &Path) {
    let mut options = File::options();
    if let Ok(_file) = options.read(true).share_mode(FILE_SHARE_DELETE).open(path) {
        let _ = fs::remove_file(path);
    }
}

/// A folder cannot be locked, nor renamed while a file in it is open. So the file lies beside it.
pub fn lock_file_of(folder: &Path) -> io::Result<File> {
    let name = folder.file_name().unwrap_or_default();
    let path = folder.with_file_name(format!(".{}.lock", name.display()));
    let mut options = File::options();
    options.write(true).create(true).truncate(false).open(path)
}

// Paths

/// git cannot use the `\\?\C:\mail` that the system gives. Rust adds that prefix again to a path
/// that is too long without it.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    let mut components = real.components();
    let Some(Component::Prefix(prefix)) = components.next() else {
        return Ok(real);
    };
    let start = match prefix.kind() {
        Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)),
        Prefix::VerbatimUNC(server, share) => {
            format!(r"\\{}\{}", server.display(), share.display())
        }
        _ => return Ok(real),
    };
    let mut plain = PathBuf::from(start);
    plain.extend(components);
    Ok(plain)
}

/// Windows reads both kinds of slash, except after `\\?\`.
pub fn with_slashes(path: PathBuf) -> PathBuf {
    match path.to_str() {
        Some(text) if !text.starts_with(r"\\?\") => text.replace('\\', "/").into(),
        _ => path,
    }
}

/// `nul` is a device, and so are `Aux.patch` and `com1.example.org`. A last dot is dropped.
pub fn can_name_file(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_uppercase();
    let is_device = match stem.strip_suffix(|last: char| last.is_ascii_digit()) {
        Some(kind) => NUMBERED_DEVICES.contains(&kind),
        None => DEVICES.contains(&stem.as_str()),
    };
    !is_device && !name.ends_with('.')
}

pub(crate) fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

// Permissions

/// Every file inherits from its folder.
pub fn temporary_file() -> Builder<'static, 'static> {
    Builder::new()
}

/// Each user has their own folder for temporary files.
pub fn private_temporary_folder() -> Builder<'static, 'static> {
    Builder::new()
}

/// It inherits from its folder.
pub fn create_private(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

/// What one user writes into another's folder inherits that user's rights, so it does not matter.
pub fn have_same_owner(_a: &Metadata, _b: &Metadata) -> bool {
    true
}

/// An access control list does not come down to a group and others, so all mail counts as private.
pub fn access_to(_metadata: &Metadata, _reference: &Metadata) -> Access {
    Access::NOBODY
}

/// A closed folder does not inherit from the one above it, and a shared one does. Rights that were
/// granted on the folder itself stay. It is not known whether anyone was shut out.
pub fn set_access(path: &Path, _allowed: Access, invited: Access) -> io::Result<bool> {
    // `BUILTIN\Users:(I)(OI)(CI)(RX)` is inherited. A change goes through every file, so it is
    // made only once. A file system without such lists, as FAT is, prints none.
    let rights = Command::new("icacls").arg(path).output()?.stdout;
    let rights = String::from_utf8_lossy(&rights);
    let inherits = rights.contains(":(I)");
    let mut icacls = Command::new("icacls");
    icacls.arg(path);
    if invited == Access::NOBODY && inherits {
        let full_control = if path.is_dir() { ":(OI)(CI)F" } else { ":F" };
        let mut user = this_user()?;
        user.push(full_control);
        icacls.args(["/inheritance:r", "/grant:r"]).arg(user);
        for account in ALWAYS_ALLOWED {
            icacls.arg(format!("{account}{full_control}"));
        }
    } else if invited != Access::NOBODY && !inherits && rights.contains(":(") {
        icacls.arg("/inheritance:e");
    } else {
        return Ok(false);
    }
    let done = icacls.output()?;
    if !done.status.success() {
        let said = String::from_utf8_lossy(&done.stderr);
        return Err(io::Error::other(format!("icacls: {}", said.trim())));
    }
    Ok(false)
}

/// As `DOMAIN\name`.
fn this_user() -> io::Result<OsString> {
    let (Some(mut user), Some(name)) = (env::var_os("USERDOMAIN"), env::var_os("USERNAME")) else {
        return Err(io::Error::other("USERDOMAIN and USERNAME must be set"));
    };
    user.push(r"\");
    user.push(name);
    Ok(user)
}

// Processes

/// With `/S`, cmd takes off the outer quotes and reads the rest as it is.
pub fn shell(line: &OsStr) -> Command {
    let mut shell = Command::new("cmd");
    shell.args(["/D", "/S", "/C"]);
    shell.raw_arg(format!("\"{}\"", line.display()));
    shell
}

/// A program and all that it starts. Ctrl-C reaches them all by itself, since they share a console.
pub struct ProcessTree {
    /// The program.
    pub root: Child,
}

impl ProcessTree {
    /// Starts the program.
    pub fn spawn(command: &mut Command) -> io::Result<ProcessTree> {
        let root = command.spawn()?;
        Ok(ProcessTree { root })
    }

    /// Ends what still runs, and returns how the program ended.
    pub fn end(mut self) -> io::Result<ExitStatus> {
        if self.root.try_wait()?.is_none() {
            let id = self.root.id().to_string();
            let _ = Command::new("taskkill")
                .args(["/T", "/F", "/PID", &id])
                .output();
            self.root.kill()?;
        }
        self.root.wait()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_path_has_no_prefix_that_git_would_refuse() {
        let real = real_path(&env::temp_dir()).unwrap();
        assert!(real.is_absolute() && real.is_dir());
        assert!(!with_slashes(real).to_string_lossy().contains(['\\', '?']));
    }

    #[test]
    fn a_device_is_no_file_whatever_its_case_or_ending() {
        for name in ["nul", "Aux.patch", "com1.example.org", "LPT9", "lamp."] {
            assert!(!can_name_file(name), "{name}");
        }
        for name in ["null", "auxiliary.c", "com", "com10", "con1", "a.nul"] {
            assert!(can_name_file(name), "{name}");
        }
    }
}
