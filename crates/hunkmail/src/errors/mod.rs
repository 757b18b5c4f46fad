//! What the user is told when a command fails: the cause, without any secret in it, and what to do
//! next. The libraries say only what failed, since they know no commands or flags.

pub mod addresses;
pub mod hints;
pub mod report;
pub mod usage;
