//! How much time goes into what only makes code nicer to look at. Past a limit, lines are plain but
//! whole, and a query's matches are still marked.

use std::time::{Duration, Instant};

/// Grammars read about ten thousand lines a second, and need a while to warm up.
const COLOURED_LINES: usize = 3000;
const PAGE_COLOURS: Duration = Duration::from_millis(120);
const PAGE_WORDS: Duration = Duration::from_millis(400);

/// When to go on without syntax colours, and without marking changed words.
#[derive(Clone, Copy)]
pub struct PaintLimits {
    /// Of one record's diff.
    pub(super) coloured_lines: usize,
    pub(super) colours_until: Option<Instant>,
    pub(super) words_until: Option<Instant>,
}

impl PaintLimits {
    /// For lines that are seen as they come. Without colours, no grammar is loaded.
    pub fn of_a_terminal(has_colours: bool) -> PaintLimits {
        PaintLimits {
            coloured_lines: if has_colours { COLOURED_LINES } else { 0 },
            colours_until: None,
            words_until: None,
        }
    }

    /// From now on, for someone who sees nothing until all is painted.
    pub fn of_a_page() -> PaintLimits {
        let now = Instant::now();
        PaintLimits {
            coloured_lines: COLOURED_LINES,
            colours_until: Some(now + PAGE_COLOURS),
            words_until: Some(now + PAGE_WORDS),
        }
    }

    pub(super) fn allows_colours(self) -> bool {
        self.colours_until.is_none_or(|end| Instant::now() < end)
    }

    pub(super) fn allows_words(self) -> bool {
        self.words_until.is_none_or(|end| Instant::now() < end)
    }
}
