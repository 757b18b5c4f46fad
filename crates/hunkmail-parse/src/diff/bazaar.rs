//! Bazaar's file header.
//!
//! ```text
//! === added directory 'doc'
//! === renamed file 'wick.c' => 'lens.c'
//! === modified file 'run' (properties changed: -x to +x)
//! ```

use super::splitter::{Headers, Splitter};
use crate::record::{File, Status};
use crate::text::Line;

pub fn read_header(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    let (action, rest) = lines[0].after("=== ")?.split_once(" '")?;
    let (verb, kind) = action.split_once(' ')?;
    let (names, _) = rest.rsplit_once('\'')?;
    let mut file = match verb {
        "added" => File::new(names, Status::Added),
        "removed" => File::new(names, Status::Deleted),
        "modified" => File::new(names, Status::Modified),
        "renamed" => {
            let (old, new) = names.split_once("' => '")?;
            File::new(new, Status::Renamed).with_old_path(old)
        }
        _ => return None,
    };
    file.directory = kind == "directory";
    splitter.open(file, Headers::AfterPath);
    Some(1)
}
