//! How much doubt a reader accepts.

/// Which files count as recovered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standard {
    /// Only those that are known.
    #[default]
    Strict,
    /// Also those that are unproven, in their likeliest spelling.
    Guess,
}
