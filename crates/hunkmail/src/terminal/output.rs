//! Standard output, or the pager in front of it.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use hunkmail_view::harmless;

use super::{Display, Theme};

const DEFAULT_WIDTH: usize = 120;

pub struct Output {
    sink: BufWriter<Box<dyn Write>>,
    pager: Option<Child>,
    /// The pager starts with the first text, so that an error before it is not hidden.
    wants_pager: bool,
    pub theme: Theme,
}

impl Output {
    /// For formats that programs read.
    pub fn direct() -> Output {
        Output {
            sink: buffered(io::stdout()),
            pager: None,
            wants_pager: false,
            theme: Theme::plain(),
        }
    }

    pub(crate) fn paged(display: &Display) -> Output {
        let mut output = Output::direct();
        output.wants_pager = !display.no_pager && io::stdout().is_terminal();
        output.theme = Theme::new(display.has_colours(), display.background);
        output
    }

    pub fn width() -> usize {
        let stated = std::env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.parse::<u16>().ok());
        stated
            .or_else(|| Some(terminal_size::terminal_size()?.0.0))
            .filter(|width| *width > 0)
            .map_or(DEFAULT_WIDTH, usize::from)
    }

    /// Writes what the renderers or the JSON writer have already made harmless.
    pub fn write(&mut self, text: impl AsRef<[u8]>) -> io::Result<()> {
        if std::mem::take(&mut self.wants_pager)
            && let Some(mut pager) = start_pager()
            && let Some(input) = pager.stdin.take()
        {
            // Ctrl-C is the pager's to handle; when it quits, the closed pipe ends this process.
            signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())?;
            (self.sink, self.pager) = (buffered(input), Some(pager));
        }
        self.sink.write_all(text.as_ref())?;
        if self.pager.is_some() {
            self.sink.flush()
        } else {
            Ok(())
        }
    }

    /// Byte for byte in a pipe, and harmless on a terminal.
    pub fn write_mail(&mut self, mail: &[u8]) -> io::Result<()> {
        if !io::stdout().is_terminal() {
            return self.write(mail);
        }
        String::from_utf8_lossy(mail)
            .lines()
            .try_for_each(|line| self.write(format!("{}\n", harmless(line))))
    }

    /// Waits for the reader, so that what goes to standard error next is seen.
    pub fn finish(mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        self.sink = BufWriter::with_capacity(0, Box::new(io::sink()));
        let _ = self.pager.as_mut().map(Child::wait);
    }
}

fn buffered(sink: impl Write + 'static) -> BufWriter<Box<dyn Write>> {
    BufWriter::with_capacity(64 << 10, Box::new(sink))
}

fn start_pager() -> Option<Child> {
    let mut command = Command::new("less");
    if let Some(chosen) = std::env::var_os("HUNKMAIL_PAGER").or(std::env::var_os("PAGER")) {
        if chosen.is_empty() || chosen == "cat" {
            return None;
        }
        command = Command::new("sh");
        command.arg("-c").arg(chosen);
    }
    // As git does: quit if it all fits, pass colours through, and leave the text on the screen.
    if std::env::var_os("LESS").is_none() {
        command.env("LESS", "FRX");
    }
    command.stdin(Stdio::piped()).spawn().ok()
}
