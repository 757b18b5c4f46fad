//! What hunkmail does differently on Unix and on Windows: files, locks, paths, permissions and child
//! processes. Other crates call this one, and need no `cfg`.
//!
//! `system/` has a file for each of the two, with the same names in both. This crate is internal to
//! hunkmail, and its API may change in any release.

mod access;
mod moment;
pub mod path_bytes;
mod system;

pub use access::Access;
pub use moment::{Moment, created, modified};
pub use path_bytes::StoredPath;
pub use system::{
    FileExt, ProcessTree, access_to, can_name_file, changed, create_private, have_same_owner, hold,
    is_bad_sector, is_closed_pipe, lock_file_of, private_temporary_folder, real_path,
    remove_unless_held, rename, set_access, shell, standard_input, sync_folder, temporary_file,
    with_slashes,
};
