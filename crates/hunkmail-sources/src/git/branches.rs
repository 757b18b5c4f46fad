//! Which branches of a repository are read: those that the user named, or else the main one.

use std::io;

use super::runner::{GitDir, output};

const LOCAL: &str = "refs/heads/";
const REMOTE: &str = "refs/remotes/";
/// A clone has most branches only here.
const OF_ORIGIN: &str = "refs/remotes/origin/";
const USUAL_MAIN_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

/// A branch and its newest commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BranchTip {
    /// Without `refs/heads/`. It is empty for a detached `HEAD`.
    pub name: String,
    /// The full hash.
    pub commit: String,
}

/// A line of `git for-each-ref`.
struct ListedBranch {
    tip: BranchTip,
    /// `HEAD` leads to it.
    is_current: bool,
    /// For `origin/HEAD`, which is no branch itself: the branch that it leads to.
    target: Option<String>,
}

/// The branches with these names, in their order. A name may be a glob, such as `stable/*`.
pub fn named(git: &GitDir, names: &[String]) -> io::Result<Vec<BranchTip>> {
    let mut tips: Vec<BranchTip> = Vec::new();
    for name in names {
        let mut found = match name.strip_prefix("origin/") {
            Some(_) => list(git, &[LOCAL, REMOTE], name)?,
            None => list(git, &[LOCAL, OF_ORIGIN, REMOTE], name)?,
        };
        found.retain(|branch| branch.target.is_none());
        if found.is_empty() {
            return Err(io::Error::other(format!("it has no branch {name}")));
        }
        for ListedBranch { tip, .. } in found {
            if !tips.iter().any(|earlier| earlier.name == tip.name) {
                tips.push(tip);
            }
        }
    }
    Ok(tips)
}

/// `None` for a repository without commits.
///
/// In a work tree `HEAD` is only what the user is working on, perhaps a series that they are trying
/// out. Its patches have not landed, so there `HEAD` is the last resort.
pub fn main(git: &GitDir) -> io::Result<Option<BranchTip>> {
    let branches = list(git, &[LOCAL, OF_ORIGIN], "")?;
    let current = branches.iter().find(|branch| branch.is_current);
    let current = current.map(|branch| branch.tip.name.as_str());
    let has_work_tree = git.path().ends_with(".git") || git.path().join("index").exists();
    let mut names = Vec::from_iter(current.filter(|_| !has_work_tree));
    names.extend(branches.iter().flat_map(|branch| branch.target.as_deref()));
    names.extend(USUAL_MAIN_BRANCHES);
    names.extend(current);
    for name in names {
        if let Some(branch) = branches.iter().find(|branch| branch.tip.name == name) {
            return Ok(Some(branch.tip.clone()));
        }
    }
    if let Some(commit) = git.commit_of(&["HEAD"])? {
        let name = String::new();
        return Ok(Some(BranchTip { name, commit }));
    }
    match &branches[..] {
        [] => Ok(None),
        [only] => Ok(Some(only.tip.clone())),
        [first, ..] => Err(io::Error::other(format!(
            "none of its branches is the main one; choose one, as in `--branch {}`",
            first.tip.name
        ))),
    }
}

/// Local branches come first, and `stable/2.9` before `stable/2.10`. Names lose their namespace.
fn list(git: &GitDir, namespaces: &[&str], pattern: &str) -> io::Result<Vec<ListedBranch>> {
    let format = "--format=%(HEAD):%(objectname):%(refname):%(symref)";
    let mut command = git.command(&["for-each-ref", "--sort=version:refname", format]);
    for namespace in namespaces {
        command.arg(format!("{namespace}{pattern}"));
    }
    let name_of = |reference: &str| {
        let mut namespaces = namespaces.iter();
        namespaces.find_map(|namespace| Some(reference.strip_prefix(namespace)?.to_string()))
    };
    let mut branches = Vec::new();
    for line in String::from_utf8_lossy(&output(command, b"")?).lines() {
        if let [mark, commit, reference, target] = line.split(':').collect::<Vec<_>>()[..]
            && let Some(name) = name_of(reference)
        {
            let commit = commit.into();
            branches.push(ListedBranch {
                tip: BranchTip { name, commit },
                is_current: mark == "*",
                target: name_of(target),
            });
        }
    }
    Ok(branches)
}
