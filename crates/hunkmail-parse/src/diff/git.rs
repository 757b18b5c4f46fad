//! `diff --git` and the headers below it: modes, renames, blob ids and binary patches.

use super::{Header, Splitter, path};
use crate::text::{self, Line};
use crate::{File, Status};

pub fn read_header(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    // LLVM's mailer puts two spaces after "diff".
    let command = lines[0].after("diff ")?.trim_start();
    let mut file = match command.split_once(' ')? {
        ("--git", names) => File::new(path::from_git_names(names), Status::Modified),
        ("--cc" | "--combined", name) => File {
            combined: true,
            ..File::new(path::unquote(name), Status::Modified)
        },
        _ => return None,
    };
    // A mail program may have wrapped the second name onto its own line.
    let mut used = 1 + usize::from(
        lines
            .get(1)
            .is_some_and(|next| next.starts_with("b/") || next.starts_with("a/")),
    );
    if used == 2 {
        used += usize::from(
            lines[1].starts_with("a/") && lines.get(2).is_some_and(|next| next.starts_with("b/")),
        );
        file.path = lines[used - 1]
            .trim_end()
            .rsplit(' ')
            .next()
            .and_then(|name| name.get(2..))
            .unwrap_or_default()
            .into();
    }
    let first_detail = used;
    while lines
        .get(used)
        .is_some_and(|line| read_detail(&mut file, line).is_some())
    {
        used += 1;
    }
    let next = lines.get(used).map_or("", |line| line.text);
    if next == "GIT binary patch" {
        used += 1 + read_binary_patch(&mut file, &lines[used + 1..]);
    } else if used == first_detail
        && !["--- ", "Binary file", "@@"]
            .iter()
            .any(|start| next.starts_with(start))
    {
        return None;
    }
    let expects_more = next.starts_with("--- ") || next.starts_with("Binary file");
    splitter.open(file, expects_more.then_some(Header::Exact));
    Some(used)
}

pub fn read_detail(file: &mut File, line: &str) -> Option<()> {
    let mode = |text: &str| u32::from_str_radix(text.trim_end().rsplit(',').next()?, 8).ok();
    let (key, value) = [
        "index ",
        "old mode ",
        "new mode ",
        "mode ",
        "new file mode ",
        "deleted file mode ",
        "similarity index ",
        "dissimilarity index ",
        "rename from ",
        "rename to ",
        "copy from ",
        "copy to ",
    ]
    .into_iter()
    .find_map(|key| Some((key.trim_end(), line.strip_prefix(key)?)))?;
    match key {
        "index" => {
            let (blobs, shared_mode) = value.split_once(' ').unwrap_or((value, ""));
            let (old, new) = blobs.split_once("..")?;
            let blob = |id: &str| {
                id.bytes()
                    .all(|b| b.is_ascii_hexdigit())
                    .then(|| id.to_ascii_lowercase())
            };
            (file.old_blob, file.new_blob) = (old.split(',').next().and_then(blob), blob(new));
            file.old_mode = file.old_mode.or(mode(shared_mode));
            file.new_mode = file.new_mode.or(mode(shared_mode));
        }
        "old mode" => file.old_mode = Some(mode(value)?),
        "new mode" => file.new_mode = Some(mode(value)?),
        "mode" => file.new_mode = Some(mode(value.split_once("..")?.1)?),
        "new file mode" => (file.status, file.new_mode) = (Status::Added, mode(value)),
        "deleted file mode" => (file.status, file.old_mode) = (Status::Deleted, mode(value)),
        "rename from" => {
            (file.status, file.old_path) = (Status::Renamed, Some(path::unquote(value)))
        }
        "copy from" => (file.status, file.old_path) = (Status::Copied, Some(path::unquote(value))),
        "rename to" | "copy to" => file.path = path::unquote(value),
        _ => file.similarity = value.trim_end().trim_end_matches('%').parse().ok(),
    }
    Some(())
}

/// One or two blocks of base 85, forward and reverse.
fn read_binary_patch(file: &mut File, lines: &[Line]) -> usize {
    let mut payload = String::new();
    let mut rest = lines;
    while rest
        .first()
        .is_some_and(|line| line.starts_with("literal ") || line.starts_with("delta "))
    {
        let is_data = |line: &&Line| {
            line.starts_with(|c: char| c.is_ascii_alphabetic())
                && line.len() % 5 == 1
                && !line.contains(' ')
        };
        let length = 1 + rest[1..].iter().take_while(is_data).count();
        payload.extend(
            rest[..length]
                .iter()
                .flat_map(|line| [line.text, "\n"])
                .chain(["\n"]),
        );
        file.incomplete |= length == 1 || rest.get(length).is_some_and(|line| !line.is_blank());
        rest = text::skip_blank(&rest[length..]);
    }
    file.binary = true;
    file.incomplete |= payload.is_empty();
    file.binary_patch = Some(payload);
    lines.len() - rest.len()
}

/// No file at all, or one of no bytes (SHA-1 and SHA-256).
pub fn is_empty_blob(blob: &str) -> bool {
    blob.bytes().all(|b| b == b'0') || blob.starts_with("e69de29") || blob.starts_with("473a0f4")
}
