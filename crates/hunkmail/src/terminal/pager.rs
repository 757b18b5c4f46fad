//! Chooses and starts the pager.

use std::env;
use std::process::{Child, Command, Stdio};

/// `None` if the user wants no pager, or if it cannot be started.
pub fn start() -> Option<Child> {
    let mut command = chosen_command()?;
    // As git does: quit if it all fits, pass colours through, and leave the text on the screen.
    if env::var_os("LESS").is_none() {
        command.env("LESS", "FRX");
    }
    command.stdin(Stdio::piped()).spawn().ok()
}

fn chosen_command() -> Option<Command> {
    let Some(chosen) = env::var_os("HUNKMAIL_PAGER").or(env::var_os("PAGER")) else {
        return Some(Command::new("less"));
    };
    if chosen.is_empty() || chosen == "cat" {
        return None;
    }
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(chosen);
    Some(shell)
}
