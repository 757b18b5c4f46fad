//! How long a reader waits for what only makes code nicer to look at.

use std::time::{Duration, Instant};

/// Grammars read about ten thousand lines a second.
const PAGE_COLOURS: Duration = Duration::from_millis(120);
const PAGE_WORDS: Duration = Duration::from_millis(400);

/// When to go on without colours, and without marking changed words. By default, never.
#[derive(Clone, Copy, Default)]
pub struct PaintLimits {
    colours_until: Option<Instant>,
    words_until: Option<Instant>,
}

impl PaintLimits {
    /// From now on, for someone who sees nothing until all is painted.
    pub fn of_a_page() -> PaintLimits {
        let now = Instant::now();
        PaintLimits {
            colours_until: Some(now + PAGE_COLOURS),
            words_until: Some(now + PAGE_WORDS),
        }
    }

    #[cfg(test)]
    pub(crate) fn spent() -> PaintLimits {
        let past = Some(Instant::now() - Duration::from_secs(1));
        PaintLimits {
            colours_until: past,
            words_until: past,
        }
    }

    pub(crate) fn allows_colours(self) -> bool {
        self.colours_until.is_none_or(|end| Instant::now() <= end)
    }

    pub(crate) fn allows_words(self) -> bool {
        self.words_until.is_none_or(|end| Instant::now() <= end)
    }
}
