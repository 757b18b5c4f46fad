//! Real tools write the mail for a random history. hunkmail must give that history back.

mod checks;
mod cvs;
pub mod git;
pub mod history;
mod mercurial;
mod recovery;
mod subversion;
