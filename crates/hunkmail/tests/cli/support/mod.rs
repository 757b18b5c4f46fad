//! What the tests share: a scratch archive to run hunkmail in, mail to put into it, servers
//! for it to ask, and outside programs.

mod files;
pub mod https;
pub mod inbox;
pub mod mail;
mod ran;
pub mod released;
mod sandbox;
pub mod script;
pub mod server;
pub mod tools;

pub use files::{files_under, in_repository};
pub use ran::{Ran, Running, strings};
pub use sandbox::{BINARY, Sandbox};
