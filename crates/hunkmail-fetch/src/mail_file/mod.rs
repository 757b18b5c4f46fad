//! The files of mail in a mirror, such as a month or an exported thread.
//!
//! `schedule` says which files a run asks for, and `queue` goes through them. For each, `refresh`
//! has `download` get the server's copy, `content` check that it is mail, and `install` put it in
//! the place of ours, once `comparison` has found which of our mails it lacks.

mod comparison;
mod content;
mod download;
mod install;
mod partial;
mod queue;
mod refresh;
mod schedule;

pub use comparison::for_each_mail;
pub use queue::update;
