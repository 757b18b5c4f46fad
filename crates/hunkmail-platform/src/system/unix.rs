//! Linux, macOS and the BSDs. The comments here say what each call is for on any system.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

pub use std::os::unix::fs::FileExt;

use tempfile::Builder;

use crate::access::Access;
use crate::moment::Moment;

const GROUP_BITS: u32 = 0o070;
const OTHER_BITS: u32 = 0o007;
/// For the group and for others.
const READ_BITS: u32 = 0o044;
const ENTER_BITS: u32 = 0o011;
const INPUT_OUTPUT_ERROR: i32 = 5;

// Files

/// When anything about the file last changed. Unlike the time of modification, no tool can set
/// this back.
pub fn changed(metadata: &Metadata) -> Moment {
    Moment {
        seconds: metadata.ctime(),
        nanoseconds: metadata.ctime_nsec(),
    }
}

/// Whether the disk itself could not give the bytes.
pub fn is_bad_sector(error: &io::Error) -> bool {
    error.raw_os_error() == Some(INPUT_OUTPUT_ERROR)
}

/// Whether a write failed because its reader has gone.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Replaces `to` in one step, even if a reader has it open.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Makes the names that came and went in the folder survive a power cut.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// A path at which standard input can be read once.
pub fn standard_input() -> io::Result<impl AsRef<Path>> {
    Ok("/dev/stdin")
}

// Locks

/// Marks a file that is being written as in use, until it is closed. Readers are not kept out, and
/// two that append to it take turns.
pub fn hold(file: &File) -> io::Result<()> {
    file.lock()
}

/// Removes the file, unless a process has a [`hold`] on it.
pub fn remove_unless_held(path: &Path) {
    // The lock lasts until the file is gone, so a writer that has only just made it finds that out.
    if let Ok(file) = File::open(path)
        && file.try_lock().is_ok()
    {
        let _ = fs::remove_file(path);
    }
}

/// What to lock, so as to have a folder to oneself. It adds nothing to the folder.
pub fn lock_file_of(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

// Paths

/// The absolute path without links, in a form that users and git can read.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// The path with `/` between its names, as git and the index write it.
pub fn with_slashes(path: PathBuf) -> PathBuf {
    path
}

/// Whether the system lets a file have this name, which is of letters, digits and `-_.@`.
pub fn can_name_file(_name: &str) -> bool {
    true
}

pub(crate) fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}

// Permissions

/// Makes a file with what the system gives any new one, which a temporary file does not get by
/// itself.
pub fn temporary_file() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.permissions(Permissions::from_mode(0o666));
    builder
}

/// Makes a folder that is this user's alone, among the system's temporary files.
pub fn private_temporary_folder() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.permissions(Permissions::from_mode(0o700));
    builder
}

/// A new file that is this user's alone, in a folder that [`set_access`] has closed.
pub fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create_new(true).mode(0o600).open(path)
}

/// Whether the two belong to one user.
pub fn have_same_owner(a: &Metadata, b: &Metadata) -> bool {
    a.uid() == b.uid()
}

/// Who may read the file, or enter the folder. The group that is meant is that of `reference`.
pub fn access_to(metadata: &Metadata, reference: &Metadata) -> Access {
    let needed = if metadata.is_dir() {
        ENTER_BITS
    } else {
        READ_BITS
    };
    let bits = metadata.mode() & needed;
    let others = bits & OTHER_BITS != 0;
    let is_same_group = metadata.gid() == reference.gid();
    Access {
        group: others || (is_same_group && bits & GROUP_BITS != 0),
        others,
    }
}

/// Lets the `invited` read the file or folder, and shuts out whoever else is not `allowed`. Says
/// whether anyone was shut out.
pub fn set_access(path: &Path, allowed: Access, invited: Access) -> io::Result<bool> {
    let metadata = path.metadata()?;
    let old = metadata.mode();
    let shut = (GROUP_BITS | OTHER_BITS) & !bits_of(allowed) & !bits_of(invited);
    let opened = if metadata.is_dir() {
        READ_BITS | ENTER_BITS
    } else {
        READ_BITS
    };
    let new = (old & !shut) | (opened & bits_of(invited));
    // Only the owner may even try.
    if new != old {
        fs::set_permissions(path, Permissions::from_mode(new))?;
    }
    Ok(old & shut != 0)
}

fn bits_of(access: Access) -> u32 {
    let group = if access.group { GROUP_BITS } else { 0 };
    let others = if access.others { OTHER_BITS } else { 0 };
    group | others
}

// Processes

/// Runs a line as the system's shell reads it.
pub fn shell(line: &OsStr) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(line);
    shell
}

/// A program and all that it starts. git leaves a download to its children, which would go on
/// without it.
pub struct ProcessTree {
    /// The program.
    pub root: Child,
    /// It ends the process group at the end of its input, and so also when hunkmail is killed.
    leader: Child,
}

impl ProcessTree {
    /// Starts the program.
    pub fn spawn(command: &mut Command) -> io::Result<ProcessTree> {
        let mut shell = shell("read line; kill -s TERM -- -$$".as_ref());
        shell.stdin(Stdio::piped()).stdout(Stdio::null());
        let mut leader = shell.stderr(Stdio::null()).process_group(0).spawn()?;
        match command.process_group(leader.id() as i32).spawn() {
            Ok(root) => Ok(ProcessTree { root, leader }),
            Err(error) => leader.wait().and(Err(error)),
        }
    }

    /// Ends what still runs, and returns how the program ended.
    pub fn end(mut self) -> io::Result<ExitStatus> {
        // Waiting closes the input.
        self.leader.wait()?;
        self.root.wait()
    }
}
