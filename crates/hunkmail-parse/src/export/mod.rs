//! From a record back to git's forms: a patch for `git am`, and a patch id.

mod defect;
mod diff;
mod encode;
mod patch;
mod patch_id;
mod refusal;

pub use defect::Defect;
pub use refusal::PatchOutcome;
