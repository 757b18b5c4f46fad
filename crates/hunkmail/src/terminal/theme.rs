//! Colours. Text takes only the terminal's own palette, which its owner has matched to the background.

use std::fmt::Write;
use std::io::IsTerminal;

use anstyle::{Ansi256Color, AnsiColor, Color, RgbColor, Style};
use hunkmail_view::{Span, Token, harmless};
use terminal_colorsaurus::ThemeMode;

use super::Background;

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

#[derive(Clone, Copy)]
pub struct Theme {
    pub has_colours: bool,
    background: Background,
    has_true_colour: bool,
}

impl Theme {
    pub fn plain() -> Theme {
        Theme::new(false, Background::None)
    }

    pub fn new(has_colours: bool, background: Background) -> Theme {
        let has_true_colour = std::env::var_os("COLORTERM")
            .is_some_and(|value| value == "truecolor" || value == "24bit");
        Theme {
            has_colours,
            background,
            has_true_colour,
        }
    }

    /// Asks the terminal for its background. Only a diff needs that, so a search does not wait for it.
    pub fn detect_background(&mut self) {
        if self.has_colours
            && self.background == Background::Auto
            && std::io::stdout().is_terminal()
        {
            self.background = match terminal_colorsaurus::theme_mode(Default::default()) {
                Ok(ThemeMode::Dark) => Background::Dark,
                Ok(ThemeMode::Light) => Background::Light,
                Err(_) => Background::None,
            };
        }
    }

    /// Appends text from anywhere, made harmless.
    pub fn push(&self, out: &mut String, look: Look, text: impl AsRef<str>) {
        self.push_styled(out, look.style(), &harmless(text.as_ref()));
    }

    pub fn push_line(&self, out: &mut String, look: Look, text: impl AsRef<str>) {
        self.push(out, look, text);
        out.push('\n');
    }

    /// Appends text with its matches marked.
    pub fn push_spans(&self, out: &mut String, look: Look, spans: &[Span]) {
        spans.iter().for_each(|span| {
            self.push_styled(out, marked(look.style(), span), &harmless(span.text))
        });
    }

    /// The text must be harmless already.
    pub fn push_styled(&self, out: &mut String, style: Style, text: &str) {
        if self.has_colours && !text.is_empty() {
            let _ = write!(out, "{style}{text}{style:#}");
        } else {
            out.push_str(text);
        }
    }

    /// The style of a diff's line, where no span says otherwise.
    pub fn line_style(&self, marker: char) -> Style {
        match (marker, self.shade(marker, false)) {
            (_, Some(shade)) => Style::new().bg_color(Some(shade)),
            ('+', None) => Look::Added.style(),
            ('-', None) => Look::Removed.style(),
            ('\\', None) => Look::Faint.style(),
            _ => Style::new(),
        }
    }

    pub fn span_style(&self, marker: char, span: &Span) -> Style {
        let mut style = self.line_style(marker);
        // Without a shade, only its red text tells a removed line apart.
        if let Some(token) = span
            .token
            .filter(|_| marker != '-' || style.get_bg_color().is_some())
        {
            style = match token_colour(token) {
                Some(colour) => style.fg_color(Some(colour.into())),
                None => style.italic(),
            };
        }
        if span.is_changed {
            style = self
                .shade(marker, true)
                .map_or(self.line_style(marker).invert(), |shade| {
                    style.bg_color(Some(shade))
                });
        }
        marked(style, span)
    }

    fn shade(&self, marker: char, is_strong: bool) -> Option<Color> {
        let ((red, green, blue), indexed) = match (self.background, marker, is_strong) {
            (Background::Dark, '+', false) => ((14, 48, 24), 22),
            (Background::Dark, '+', true) => ((24, 96, 44), 28),
            (Background::Dark, '-', false) => ((66, 20, 24), 52),
            (Background::Dark, '-', true) => ((130, 34, 40), 88),
            (Background::Light, '+', false) => ((222, 250, 226), 194),
            (Background::Light, '+', true) => ((166, 236, 180), 157),
            (Background::Light, '-', false) => ((255, 230, 228), 224),
            (Background::Light, '-', true) => ((255, 188, 184), 217),
            _ => return None,
        };
        Some(if self.has_true_colour {
            RgbColor(red, green, blue).into()
        } else {
            Ansi256Color(indexed).into()
        })
    }
}

fn marked(style: Style, span: &Span) -> Style {
    if span.is_match {
        AnsiColor::Black.on(AnsiColor::BrightYellow)
    } else {
        style
    }
}

fn token_colour(token: Token) -> Option<AnsiColor> {
    match token {
        Token::Comment => None,
        Token::String => Some(AnsiColor::Yellow),
        Token::Constant | Token::Type => Some(AnsiColor::Cyan),
        Token::Keyword => Some(AnsiColor::Magenta),
        Token::Function => Some(AnsiColor::BrightBlue),
    }
}

impl Look {
    fn style(self) -> Style {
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
}
