//! Which branches of a repository are read: those that the user named, or else the main one.

use std::io;

use super::runner::GitDir;

/// Where a name is looked for. A clone has most branches only as those of `origin`.
const NAMESPACES: [&str; 3] = ["refs/heads/", "refs/remotes/", "refs/remotes/origin/"];
const USUAL_MAIN_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

/// A branch and its newest commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BranchTip {
    /// Without `refs/heads/`. It is empty for a detached `HEAD`.
    pub name: String,
    /// The full hash.
    pub commit: String,
}

/// The branches with these names, in their order. A name may be a glob, such as `stable/*`.
pub fn named(git: &GitDir, names: &[String]) -> io::Result<Vec<BranchTip>> {
    let mut tips: Vec<BranchTip> = Vec::new();
    for name in names {
        let found = matching(git, name)?;
        if found.is_empty() {
            return Err(io::Error::other(format!("it has no branch {name}")));
        }
        for tip in found {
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
    let head = branch_behind(git, "HEAD");
    let has_work_tree = git.path().ends_with(".git") || git.path().join("index").exists();
    let mut names = Vec::new();
    if !has_work_tree {
        names.extend(head.clone());
    }
    names.extend(branch_behind(git, "refs/remotes/origin/HEAD"));
    names.extend(USUAL_MAIN_BRANCHES.map(String::from));
    names.extend(head);
    for name in names {
        if let Some(tip) = matching(git, &name)?
            .into_iter()
            .find(|tip| tip.name == name)
        {
            return Ok(Some(tip));
        }
    }
    if let Some(commit) = git.commit_of(&["HEAD"])? {
        let name = String::new();
        return Ok(Some(BranchTip { name, commit }));
    }
    match &matching(git, "**")?[..] {
        [] => Ok(None),
        [only] => Ok(Some(only.clone())),
        [first, ..] => Err(io::Error::other(format!(
            "none of its branches is the main one; choose one, as in `--branch {}`",
            first.name
        ))),
    }
}

/// The name of the branch that a symbolic reference leads to.
fn branch_behind(git: &GitDir, reference: &str) -> Option<String> {
    let target = git.run(&["symbolic-ref", "--quiet", reference]).ok()?;
    let mut namespaces = NAMESPACES.iter().rev();
    let name = namespaces.find_map(|namespace| target.trim_end().strip_prefix(namespace))?;
    Some(name.into())
}

/// Local branches first, and `stable/2.9` before `stable/2.10`.
fn matching(git: &GitDir, pattern: &str) -> io::Result<Vec<BranchTip>> {
    let mut tips = Vec::new();
    for namespace in NAMESPACES {
        let format = "--format=%(objectname) %(refname) %(symref)";
        let pattern = format!("{namespace}{pattern}");
        let listed = git.run(&["for-each-ref", "--sort=version:refname", format, &pattern])?;
        for line in listed.lines() {
            // `origin/HEAD` has a third word, and is no branch.
            if let [commit, reference] = line.split_whitespace().collect::<Vec<_>>()[..]
                && let Some(name) = reference.strip_prefix(namespace)
            {
                let (name, commit) = (name.into(), commit.into());
                tips.push(BranchTip { name, commit });
            }
        }
    }
    Ok(tips)
}
