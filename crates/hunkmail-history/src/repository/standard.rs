//! How much doubt a reader accepts.

/// Which files count as recovered. Each admits all that those above it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    /// Only those that are known.
    Strict,
    /// Also two kinds of unproven file in a Subversion list from pipermail, where few are proven:
    /// one with a line that may be masked, and one that is changed or copied after a missing
    /// revision, with no sign that this touched it.
    #[default]
    Usual,
    /// All that are unproven, which is a guess.
    AsMailed,
}
