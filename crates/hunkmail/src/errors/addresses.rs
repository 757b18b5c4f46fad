//! Web addresses among the arguments. One may have a password in it, and errors end up in logs
//! and in cron's mail, so no message repeats one as it was given.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use hunkmail_fetch::Redacted;

/// For a command that takes files.
pub fn refuse_among(paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        if is_address(path) && !path.exists() {
            let address = Redacted::text(&path.to_string_lossy());
            bail!("{address} is no file; to mirror a web archive, use `hunkmail fetch URL`");
        }
    }
    Ok(())
}

/// With a scheme, or else `ada:secret@example.org/lamp` or `example.org/lamp?key=secret`.
fn is_address(path: &Path) -> bool {
    let text = path.to_string_lossy();
    let has_in_order = |first, second| {
        let after = text.split_once(first);
        after.is_some_and(|(_, rest)| rest.contains(second))
    };
    !path.is_absolute()
        && (text.contains("://") || has_in_order(':', '@') || has_in_order('?', '='))
}

/// For a message that may quote any argument.
pub fn redact_in(mut message: String) -> String {
    for argument in env::args_os() {
        let argument = argument.to_string_lossy();
        let value = match argument.split_once('=') {
            Some((flag, value)) if flag.starts_with("--") => value,
            _ => &argument,
        };
        if value.contains("://") && value.contains(['@', '?']) {
            message = message.replace(value, &Redacted::text(value).to_string());
        }
    }
    message
}
