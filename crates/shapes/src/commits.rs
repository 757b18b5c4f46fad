//! Very many commits in one notice, each of which gets a copy of what the notice says once.

use crate::pieces::{MOST_COMMITS, commit, long_name, mail, notice, numbered, rename, small_diff};

pub fn with_diffs(bytes: usize) -> String {
    notice(&numbered(bytes, MOST_COMMITS, |number| {
        commit(number, "a") + &small_diff(number)
    }))
}

/// The newest gives the file the name `d/0`.
pub fn renaming(bytes: usize) -> String {
    notice(&numbered(bytes, MOST_COMMITS, |number| {
        commit(number, &format!("a {number}")) + &rename(number)
    }))
}

pub fn under_long_headers(bytes: usize) -> String {
    let addresses = "bo@example.org, ".repeat(1000);
    let ids = numbered(usize::MAX, 100, |number| {
        format!("<{number:0140}@example.org> ")
    });
    let headers = format!("To: {addresses}\nCc: {addresses}\nReferences: {ids}\n");
    let commits = numbered(bytes, MOST_COMMITS, |number| commit(number, "a"));
    mail("a", &headers, &commits)
}

pub fn of_long_project(bytes: usize) -> String {
    let commits = numbered(bytes, MOST_COMMITS, |number| {
        format!("  Commit: a{number:08x}\n  Author: Bo Berg\n\n")
    });
    let project = long_name().repeat(10);
    notice(&format!("  Branch: main\n  Home: {project}\n{commits}"))
}

pub fn fixes_trailers(bytes: usize) -> String {
    let trailers = numbered(bytes, usize::MAX, |number| {
        format!("    Fixes: a{number:06x}00000\n")
    });
    notice(&(commit(0, "a") + &trailers))
}
