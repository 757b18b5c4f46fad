//! `fetch`, against servers on loopback.

mod attachments;
mod faults;
mod hyperkitty;
mod lists;
mod losses;
mod network;
mod pipermail;
mod pony_mail;
mod public_inbox;
mod refusals;
mod released;
mod secrets;
mod storm;
