//! Colours. Text takes only the terminal's own palette, which its owner has matched to the
//! background.

use std::env;
use std::io::{self, IsTerminal};

use anstyle::{Ansi256Color, AnsiColor, Color, RgbColor, Style};
use clap::ValueEnum;
use hunkmail_view::{LineSpan, SyntaxToken};
use terminal_colorsaurus::{QueryOptions, ThemeMode, theme_mode};

/// The roles of text outside a diff's lines.
#[derive(Clone, Copy)]
pub enum Look {
    Plain,
    Id,
    Date,
    Person,
    Title,
    Path,
    Faint,
    Added,
    Removed,
    Warning,
}

impl Look {
    pub fn style(self) -> Style {
        match self {
            Look::Plain => Style::new(),
            Look::Id => AnsiColor::Yellow.on_default(),
            Look::Date => AnsiColor::Cyan.on_default(),
            Look::Person => AnsiColor::BrightBlue.on_default(),
            Look::Title => Style::new().bold(),
            Look::Path => AnsiColor::Magenta.on_default(),
            Look::Faint => Style::new().dimmed(),
            Look::Added => AnsiColor::Green.on_default(),
            Look::Removed => AnsiColor::Red.on_default(),
            Look::Warning => AnsiColor::Yellow.on_default().bold(),
        }
    }

    /// The look of a diff's line that begins with `marker`.
    pub fn of_marker(marker: char) -> Look {
        match marker {
            '+' => Look::Added,
            '-' => Look::Removed,
            '\\' => Look::Faint,
            _ => Look::Plain,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Background {
    Auto,
    Dark,
    Light,
    None,
}

/// The two backgrounds of an added or a removed line.
struct Shades {
    line: Shade,
    changed_words: Shade,
}

struct Shade {
    exact: RgbColor,
    /// For a terminal with 256 colours.
    indexed: Ansi256Color,
}

impl Shade {
    const fn new(exact: RgbColor, index: u8) -> Shade {
        Shade {
            exact,
            indexed: Ansi256Color(index),
        }
    }
}

const ADDED_ON_DARK: Shades = Shades {
    line: Shade::new(RgbColor(14, 48, 24), 22),
    changed_words: Shade::new(RgbColor(24, 96, 44), 28),
};
const REMOVED_ON_DARK: Shades = Shades {
    line: Shade::new(RgbColor(66, 20, 24), 52),
    changed_words: Shade::new(RgbColor(130, 34, 40), 88),
};
const ADDED_ON_LIGHT: Shades = Shades {
    line: Shade::new(RgbColor(222, 250, 226), 194),
    changed_words: Shade::new(RgbColor(166, 236, 180), 157),
};
const REMOVED_ON_LIGHT: Shades = Shades {
    line: Shade::new(RgbColor(255, 230, 228), 224),
    changed_words: Shade::new(RgbColor(255, 188, 184), 217),
};

#[derive(Clone, Copy)]
pub struct Theme {
    pub has_colours: bool,
    background: Background,
    has_true_colour: bool,
}

impl Theme {
    pub fn plain(background: Background) -> Theme {
        Theme {
            has_colours: false,
            background,
            has_true_colour: false,
        }
    }

    pub fn coloured(background: Background) -> Theme {
        let depth = env::var_os("COLORTERM").unwrap_or_default();
        Theme {
            has_colours: true,
            background,
            has_true_colour: depth == "truecolor" || depth == "24bit",
        }
    }

    /// Asks the terminal for its background, which must be done before a pager takes it over.
    /// Only a diff needs the answer, so a search does not wait for it.
    pub fn detect_background(&mut self) {
        if self.has_colours && self.background == Background::Auto && io::stdout().is_terminal() {
            self.background = match theme_mode(QueryOptions::default()) {
                Ok(ThemeMode::Dark) => Background::Dark,
                Ok(ThemeMode::Light) => Background::Light,
                Err(_) => Background::None,
            };
        }
    }

    /// Whether a diff's line that begins with `marker` has a background of its own.
    pub fn is_shaded(&self, marker: char) -> bool {
        self.shades(marker).is_some()
    }

    /// The style of a diff's line, where no span says otherwise.
    pub fn line_style(&self, marker: char) -> Style {
        match self.shades(marker) {
            Some(shades) => Style::new().bg_color(Some(self.colour(shades.line))),
            None => Look::of_marker(marker).style(),
        }
    }

    pub fn span_style(&self, marker: char, span: &LineSpan) -> Style {
        let line_style = self.line_style(marker);
        let mut style = line_style;
        // Without a shade, only its red text tells a removed line apart.
        let must_stay_red = marker == '-' && !self.is_shaded(marker);
        if let Some(token) = span.token
            && !must_stay_red
        {
            style = with_syntax(style, token);
        }
        if span.is_changed {
            style = match self.shades(marker) {
                Some(shades) => style.bg_color(Some(self.colour(shades.changed_words))),
                None => line_style.invert(),
            };
        }
        marked(style, span)
    }

    fn shades(&self, marker: char) -> Option<Shades> {
        match (self.background, marker) {
            (Background::Dark, '+') => Some(ADDED_ON_DARK),
            (Background::Dark, '-') => Some(REMOVED_ON_DARK),
            (Background::Light, '+') => Some(ADDED_ON_LIGHT),
            (Background::Light, '-') => Some(REMOVED_ON_LIGHT),
            _ => None,
        }
    }

    fn colour(&self, shade: Shade) -> Color {
        if self.has_true_colour {
            shade.exact.into()
        } else {
            shade.indexed.into()
        }
    }
}

/// A search term's mark replaces every other style.
pub fn marked(style: Style, span: &LineSpan) -> Style {
    if span.is_match {
        AnsiColor::Black.on(AnsiColor::BrightYellow)
    } else {
        style
    }
}

fn with_syntax(style: Style, token: SyntaxToken) -> Style {
    let colour = match token {
        SyntaxToken::Comment => return style.italic(),
        SyntaxToken::String => AnsiColor::Yellow,
        SyntaxToken::Constant | SyntaxToken::Type => AnsiColor::Cyan,
        SyntaxToken::Keyword => AnsiColor::Magenta,
        SyntaxToken::Function => AnsiColor::BrightBlue,
    };
    style.fg_color(Some(colour.into()))
}
