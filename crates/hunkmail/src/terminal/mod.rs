//! Everything that is written to the user goes through here, so that text from mail stays text.

mod output;
mod theme;

use std::io::{IsTerminal, Write};

use clap::{ColorChoice, ValueEnum};
use hunkmail_view::harmless;

pub use output::Output;
pub use theme::{Look, Theme};

#[derive(clap::Args)]
pub struct Display {
    /// When to use colours; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// The terminal's background, for shading diffs; `auto` asks the terminal
    #[arg(
        long,
        global = true,
        env = "HUNKMAIL_BACKGROUND",
        value_name = "SHADE",
        default_value = "auto"
    )]
    background: Background,
    /// Write to the terminal directly, not through $HUNKMAIL_PAGER, $PAGER or less
    #[arg(long, global = true)]
    no_pager: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Background {
    Auto,
    Dark,
    Light,
    None,
}

impl Display {
    fn has_colours(&self) -> bool {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        match self.color {
            ColorChoice::Auto => {
                std::io::stdout().is_terminal()
                    && !is_set("NO_COLOR")
                    && std::env::var_os("TERM").is_some_and(|term| term != "dumb")
            }
            choice => choice == ColorChoice::Always,
        }
    }
}

/// One line on standard error. If that is closed, there is nobody left to tell.
pub fn note(text: impl ToString) {
    let _ = std::io::stderr().write_all(format!("{}\n", harmless(&text.to_string())).as_bytes());
}

pub fn complain(label: &str, text: impl std::fmt::Display) {
    format!("{label}: {text}").lines().for_each(note);
}
