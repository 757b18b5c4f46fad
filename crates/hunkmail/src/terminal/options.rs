//! The flags that say how text for people is displayed.

use std::io::{self, IsTerminal};

use anstyle_query::windows::enable_ansi_colors;
use anstyle_query::{no_color, term_supports_color};
use clap::ColorChoice;

use crate::terminal::output::Output;
use crate::terminal::theme::{Background, Theme};

#[derive(Clone, clap::Args)]
pub struct DisplayOptions {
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

impl DisplayOptions {
    pub fn output(&self) -> Output {
        if self.no_pager || !io::stdout().is_terminal() {
            Output::unpaged(self.theme())
        } else {
            Output::paged(self.theme())
        }
    }

    fn theme(&self) -> Theme {
        // A console of Windows prints escape sequences as text until it is told otherwise.
        enable_ansi_colors();
        match self.color {
            ColorChoice::Always => Theme::coloured(self.background),
            ColorChoice::Auto if are_colours_welcome() => Theme::coloured(self.background),
            ColorChoice::Auto | ColorChoice::Never => Theme::plain(self.background),
        }
    }
}

fn are_colours_welcome() -> bool {
    io::stdout().is_terminal() && term_supports_color() && !no_color()
}
