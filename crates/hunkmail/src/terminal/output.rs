//! Standard output, or the pager in front of it.

use std::env;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::{Child, Command, Stdio};

use hunkmail_view::escape_controls;

use crate::signals;
use crate::terminal::printer::Printer;
use crate::terminal::theme::{Background, Theme};

const BUFFER_BYTES: usize = 64 << 10;

pub struct Output {
    sink: BufWriter<Box<dyn Write>>,
    paging: Paging,
    pub theme: Theme,
}

enum Paging {
    Off,
    /// The pager starts with the first text, so that an error before it is not hidden.
    Pending,
    Running(Child),
}

impl Output {
    /// For formats that programs read.
    pub fn direct() -> Output {
        Output::unpaged(Theme::plain(Background::None))
    }

    pub fn unpaged(theme: Theme) -> Output {
        Output {
            sink: buffered(io::stdout()),
            paging: Paging::Off,
            theme,
        }
    }

    pub fn paged(theme: Theme) -> Output {
        let mut output = Output::unpaged(theme);
        output.paging = Paging::Pending;
        output
    }

    pub fn printer(&mut self) -> Printer<'_> {
        Printer::new(self.theme, self)
    }

    /// Writes text that has no control characters from mail in it.
    pub fn write(&mut self, text: impl AsRef<[u8]>) -> io::Result<()> {
        if let Paging::Pending = self.paging {
            self.start_pager()?;
        }
        self.sink.write_all(text.as_ref())?;
        // Someone is watching, so the text must not wait for a full buffer.
        if let Paging::Running(_) = self.paging {
            self.sink.flush()?;
        }
        Ok(())
    }

    /// Byte for byte in a pipe, and with its control characters spelt out on a terminal.
    pub fn write_mail(&mut self, mail: &[u8]) -> io::Result<()> {
        if !io::stdout().is_terminal() {
            return self.write(mail);
        }
        for line in String::from_utf8_lossy(mail).lines() {
            self.write(format!("{}\n", escape_controls(line)))?;
        }
        Ok(())
    }

    /// Waits for the reader, so that what goes to standard error next is seen.
    pub fn finish(mut self) -> io::Result<()> {
        self.sink.flush()
    }

    /// For a command whose whole output is one text.
    pub fn finish_with(mut self, text: impl AsRef<[u8]>) -> io::Result<()> {
        self.write(text)?;
        self.finish()
    }

    fn start_pager(&mut self) -> io::Result<()> {
        self.paging = Paging::Off;
        if let Some(mut pager) = spawn_pager()
            && let Some(input) = pager.stdin.take()
        {
            signals::leave_to_pager()?;
            self.sink = buffered(input);
            self.paging = Paging::Running(pager);
        }
        Ok(())
    }
}

/// For the printer and the JSON writer.
impl Write for Output {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        Output::write(self, text)?;
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Paging::Running(pager) = &mut self.paging {
            // Dropping the sink closes the pipe, which tells the pager that the text is whole.
            self.sink = buffered(io::sink());
            let _ = pager.wait();
        }
    }
}

/// `None` if the user wants no pager, or if it cannot be started.
fn spawn_pager() -> Option<Child> {
    let mut command = pager_command()?;
    // As git does: quit if it all fits, pass colours through, and leave the text on the screen.
    if env::var_os("LESS").is_none() {
        command.env("LESS", "FRX");
    }
    command.stdin(Stdio::piped()).spawn().ok()
}

fn pager_command() -> Option<Command> {
    let Some(chosen) = env::var_os("HUNKMAIL_PAGER").or(env::var_os("PAGER")) else {
        return Some(Command::new("less"));
    };
    if chosen.is_empty() || chosen == "cat" {
        return None;
    }
    Some(hunkmail_platform::shell(&chosen))
}

fn buffered(sink: impl Write + 'static) -> BufWriter<Box<dyn Write>> {
    BufWriter::with_capacity(BUFFER_BYTES, Box::new(sink))
}
